"""The hidden checks."""

import pandas as pd
from hypothesis import strategies as st

from autograder.checks import agrees_with_reference, assert_same, question

rows = st.tuples(st.sampled_from(["Moor", "Bay", "Hill"]), st.integers(-9, 30).map(float) | st.just(float("nan")))
readings = st.lists(rows, min_size=1, max_size=8).map(lambda rows: pd.DataFrame(rows, columns=["station", "celsius"]))

test_any_means = agrees_with_reference("mean_by_station", readings, points=2)
test_any_gaps = agrees_with_reference("fill_gaps", readings, points=2)
test_the_wettest = agrees_with_reference("WETTEST", points=1, title="It is the wettest station.")


@question("load_readings", points=1)
def test_another_file(student, reference, tmp_path):
    """It reads the file that it is given."""
    path = tmp_path / "march.csv"
    path.write_text("date,station,celsius,rain_mm\n2024-03-01,Moor,4.5,\n")
    assert_same(student.load_readings(str(path)), reference.load_readings(str(path)))
