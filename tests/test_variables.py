"""Questions about variables in a module assignment."""

import pytest
from nbformat.v4 import new_code_cell
from source_notebooks import get_scores, serialize_cells

from autograder.assignment.directory import Assignment
from autograder.authoring.starter_code import StarterCode
from autograder.grading.opening import open_grader
from autograder.reports.text import format_question

SOLUTION = """
import math

unused, also_unused = 1, 2

# The even numbers below 7.
rows = [2, 4, 6]

# Their sum.
total = sum(rows)

# The smallest and the largest.
low, high = min(rows), max(rows)

# Half of the sum.
half = total / 2
"""
EXPECTED = {"rows": [2, 4, 6], "total": 12, "low": 2, "high": 6, "half": 6}
FULL_MARKS = dict.fromkeys(EXPECTED, 1)
ANSWERS = ["rows = [2, 4, 6]", "total = sum(rows)", "low, high = min(rows), max(rows)", "half = total / 2"]


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    public, reference = course / "assignments" / "sums", course / "reference" / "sums"
    public.mkdir(parents=True)
    reference.mkdir(parents=True)
    (public / "assignment.toml").write_text("")
    checks = [
        f"@question({name!r}, points=1)\ndef test_{name}(student):\n    'Its value.'\n"
        f"    assert student.{name} == {value}"
        for name, value in EXPECTED.items()
    ]
    (public / "test_sums.py").write_text("\n".join(["from autograder.checks import question", *checks]))
    (reference / "solution.py").write_text(SOLUTION)
    with open_grader(Assignment.from_directory(public)) as grader:
        yield grader


def grade_cells(grader, sources, **options):
    return grader.grade(lambda: {"sums.ipynb": serialize_cells([new_code_cell(s) for s in sources])}, **options)


def test_a_tuple_assignments_names_are_questions_if_they_have_checks(grader):
    assert grader.assignment.outline.names == tuple(EXPECTED)
    stubs = StarterCode(grader.assignment, grader.key.get_max_points()).render_module()
    assert "# The smallest and the largest.\nlow = ..." in stubs and "high = ..." in stubs
    assert "min(" not in stubs and "unused" not in stubs
    assert get_scores(grade_cells(grader, ANSWERS)) == FULL_MARKS


@pytest.mark.parametrize("check_cell", ["grader.check('total')", ""])
def test_reusing_a_variable_later_costs_nothing(grader, check_cell):
    reuse = "total = 0\nfor row in rows:\n    total += row / 2\nhalf = total"
    assert get_scores(grade_cells(grader, [*ANSWERS[:2], check_cell, reuse, ANSWERS[2]])) == FULL_MARKS


def test_a_correction_further_down_counts(grader):
    sources = [ANSWERS[0], "total = 0", "grader.check('total')", ANSWERS[2], ANSWERS[1], ANSWERS[3]]
    assert get_scores(grade_cells(grader, sources)) == FULL_MARKS


def test_a_wrong_variable_costs_once_but_not_in_the_public_run(grader):
    sources = ["rows = [1]\nrows.append(3)", *ANSWERS[1:]]
    result = grade_cells(grader, sources)
    assert get_scores(result) == FULL_MARKS | {"rows": 0}
    assert result.questions[1].substituted_names == ("rows",)
    assert grade_cells(grader, sources, hidden=False).total == 0
    assert grader.key.has_hidden_results


def test_two_mistakes_in_a_chain_cost_twice_and_show_no_answer(grader):
    result = grade_cells(grader, ["rows = [1]", "total = str(rows)", *ANSWERS[2:]])
    assert get_scores(result) == FULL_MARKS | {"rows": 0, "total": 0}
    assert "4, 6" not in format_question(result.questions[1])


def test_each_of_several_files_counts_but_versions_are_not_mixed(grader):
    files = {f"part{index}.py": f"{name} = {value}".encode() for index, (name, value) in enumerate(EXPECTED.items())}
    assert get_scores(grader.grade(lambda: files)) == FULL_MARKS
    versions = {"a.py": b"low = 2\nhigh = 0", "b.py": b"low = 0\nhigh = 6"}
    assert grader.grade(lambda: versions).total == 1
