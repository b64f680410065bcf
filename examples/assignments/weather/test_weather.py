"""The public checks."""

import pandas as pd
import pytest

from autograder.checks import assert_same, question


@pytest.fixture
def readings():
    return pd.DataFrame({"station": ["Hill", "Bay", "Hill", "Hill"], "celsius": [1.0, 8.0, None, 4.0]})


@question("load_readings", points=1)
def test_the_file_is_read(student):
    """It reads every row, with the dates as datetimes."""
    readings = student.load_readings("data/readings.csv")
    assert readings.shape == (9, 4)
    assert_same(readings["date"].iloc[0], pd.Timestamp("2024-01-30"), "the first date")


@question("mean_by_station", points=1)
def test_means_by_hand(student, readings):
    """Each station has its own mean."""
    assert_same(student.mean_by_station(readings), pd.Series({"Bay": 8, "Hill": 2.5}))


@question("fill_gaps", points=1)
def test_a_gap_by_hand(student, readings):
    """A gap gets its own station's mean."""
    assert_same(student.fill_gaps(readings), readings.assign(celsius=[1, 8, 2.5, 4]))


@question("WETTEST", points=0)
def test_it_is_a_station(student):
    """It is the name of a station."""
    assert student.WETTEST in ("Airfield", "Harbour", "Hill")
