"""Known mistakes."""

import pandas as pd

from autograder.checks import mistake


@mistake("load_readings", "Your dates are still text. See the `parse_dates` option of `read_csv`.")
def dates_as_text(path):
    return pd.read_csv(path)


@mistake("mean_by_station", "You count a missing temperature as 0. `mean` leaves it out by itself.")
def gaps_as_zero(readings):
    return readings.fillna(0).groupby("station")["celsius"].mean()


@mistake("fill_gaps", "You fill with the mean of all stations. Each gap needs its own station's.")
def overall_mean(readings):
    return readings.assign(celsius=readings["celsius"].fillna(readings["celsius"].mean()))
