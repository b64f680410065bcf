"""Other right answers."""

from autograder.checks import alternative


@alternative("fill_gaps")
def with_transform(readings):
    filled = readings.copy()
    filled["celsius"] = readings.groupby("station")["celsius"].transform(lambda part: part.fillna(part.mean()))
    return filled
