"""Weather with pandas

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

- Leave the frames that you are given as you found them.
- Columns, labels and their order count. A missing reading is not zero.
"""

import pandas as pd

# Made-up readings from three made-up stations.
READINGS = "data/readings.csv"


# 2 points
def load_readings(path: str) -> pd.DataFrame:
    """Read a CSV file with the columns date, station, celsius and rain_mm. The dates must become datetimes."""
    raise NotImplementedError


# 3 points
def mean_by_station(readings: pd.DataFrame) -> pd.Series:
    """Return each station's mean temperature, labelled by station in alphabetical order."""
    raise NotImplementedError


# 3 points
def fill_gaps(readings: pd.DataFrame) -> pd.DataFrame:
    """Return a copy in which each missing temperature is the mean of its station's others, if there are any."""
    raise NotImplementedError


# 1 point
# The name of the station with the most rain in all, in the file READINGS.
WETTEST = ...


# A rain gauge fails mostly in storms. What does leaving out its missing days do to the mean?
ANSWER_gaps = """
Write your answer here.
"""
