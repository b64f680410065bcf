"""Reading, grouping and filling a table with pandas."""

import pandas as pd

# Made-up readings from three made-up stations.
READINGS = "data/readings.csv"


def load_readings(path: str) -> pd.DataFrame:
    """Read a CSV file with the columns date, station, celsius and rain_mm. The dates must become datetimes."""
    return pd.read_csv(path, parse_dates=["date"])


def mean_by_station(readings: pd.DataFrame) -> pd.Series:
    """Return each station's mean temperature, labelled by station in alphabetical order."""
    return readings.groupby("station")["celsius"].mean()


def fill_gaps(readings: pd.DataFrame) -> pd.DataFrame:
    """Return a copy in which each missing temperature is the mean of its station's others, if there are any."""
    return readings.assign(celsius=readings["celsius"].fillna(readings["station"].map(mean_by_station(readings))))


# The name of the station with the most rain in all, in the file READINGS.
WETTEST = load_readings(READINGS).groupby("station")["rain_mm"].sum().idxmax()
