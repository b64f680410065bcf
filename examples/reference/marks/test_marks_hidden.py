from hypothesis import strategies as st

from autograder.checks import agrees_with_reference, script_agrees_with_reference

typed_marks = st.lists(st.integers(0, 100), min_size=1).map(lambda marks: [*marks, ""])

test_letter = agrees_with_reference("letter", st.integers(0, 100), examples=[(40,), (70,), (-1,), (101,)], points=1)
test_report = script_agrees_with_reference("report", stdin=typed_marks, points=2)
