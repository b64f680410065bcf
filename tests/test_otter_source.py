"""Grading an otter master notebook as it is."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from source_notebooks import (
    create_otter_question,
    create_otter_test,
    fill_handout,
    find_cell,
    get_scores,
    serialize_cells,
    write_notebook,
)

from autograder.assignment.lookup import open_assignment
from autograder.authoring.notebook_audit import audit_notebooks
from autograder.errors import UsageError
from autograder.grading.opening import open_grader
from autograder.reports.text import format_question

CONFIG = '""" # BEGIN TEST CONFIG\n{}\n""" # END TEST CONFIG\n'
FULL_MARKS = {"square": 4, "both": 2, "draw": 1, "root": 1, "bare1": 1, "bare2": 1}


def create_question_without_cells(name):
    tests = new_raw_cell("# BEGIN TESTS"), new_code_cell("# HIDDEN\nassert low < 2"), new_raw_cell("# END TESTS")
    return [new_raw_cell(f"# BEGIN QUESTION\nname: {name}"), *tests, new_raw_cell("# END QUESTION")]


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    cells = [
        new_raw_cell("# ASSIGNMENT CONFIG\ngenerate:\n    seed: 7"),
        new_code_cell("import random\nimport numpy as np"),
        *create_otter_question(
            "name: square\npoints: 4",
            "def square(x):\n    return x * x  # SOLUTION",
            create_otter_test(CONFIG.format("success_message: Good start.") + "square(2)", "4"),
            create_otter_test(CONFIG.format("points: 3\nhidden: true\nfailure_message: Try 3.") + "square(3)", "9"),
        ),
        *create_otter_question(
            "name: both\npoints: 2\nall_or_nothing: true",
            "low, high = 1, 5  # SOLUTION",
            create_otter_test("low == 1", "True"),
            create_otter_test("# HIDDEN\nhigh == 5", "True"),
        ),
        *create_otter_question(
            "name: draw", "draw = random.randrange(1000)  # SOLUTION", create_otter_test("# HIDDEN\ndraw", "331")
        ),
        *create_otter_question(
            "name: root", "low = np.sqrt(2)  # SOLUTION", create_otter_test("np.isclose(low, 2**0.5)", "True")
        ),
        *create_question_without_cells("bare1"),
        *create_question_without_cells("bare2"),
        *create_otter_question("name: essay\nmanual: true\npoints: 5", new_markdown_cell("The model answer.")),
    ]
    with open_grader(open_assignment(write_notebook(tmp_path_factory.mktemp("course") / "hw.ipynb", cells))) as grader:
        yield grader


def get_cells(grader, answers=None):
    return fill_handout(grader.assignment.source.notebooks[0], answers)


def grade_cells(grader, cells):
    return grader.grade(lambda: {"hw.ipynb": serialize_cells(cells)})


def test_the_solution_gets_full_marks_outside_its_process(grader):
    cells = get_cells(grader)
    cells[find_cell(cells, "Type your answer here")]["source"] = "Because."
    result = grade_cells(grader, cells)
    assert get_scores(result) == FULL_MARKS
    assert not grader.notebooks[0].in_worker
    assert [(written.id, written.max_points, written.answer) for written in result.written] == [
        ("essay", 5, "Because.")
    ]
    assert "Good start." in format_question(result.questions[0])


def test_the_points_rules_and_messages_are_otters(grader):
    result = grade_cells(
        grader, get_cells(grader, {"square": "def square(x):\n    return 2 * x", "low, high": "low, high = 1, 6"})
    )
    assert get_scores(result) == FULL_MARKS | {"square": 1, "both": 0}
    failure = result.questions[0].first_failure
    assert (failure.call, failure.actual, failure.expected, failure.hidden) == ("square(3)", "6", "9", True)
    assert failure.message.endswith("Try 3.")


def test_the_blank_handout_is_not_started_and_holds_no_answer(grader):
    handout = grader.assignment.source.notebooks[0].handout_json
    result = grader.grade(lambda: {"hw.ipynb": handout.encode()})
    assert (result.sum_known_points(), result.written[0].answer) == (0, "")
    assert result.questions[2].first_failure.outcome == "not started"
    assert not [secret for secret in ("x * x", "square(3)", "high == 5", "331", "model answer") if secret in handout]


def test_an_answer_may_be_above_its_stub_or_in_the_check_cell(grader):
    cells = get_cells(grader, {"randrange": "draw = ...", "low, high": "low, high = ..."})
    cells.insert(find_cell(cells, "draw = ..."), new_code_cell("draw = random.randrange(1000)"))
    cells[find_cell(cells, 'check("both")')]["source"] = "low, high = 1, 5\ngrader.check('both')"
    assert get_scores(grade_cells(grader, cells)) == FULL_MARKS


def test_the_stored_form_reopens_as_the_same_assignment(grader, tmp_path):
    for name, content in grader.assignment.read_grading_files().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert open_assignment(tmp_path / "assignments" / "hw").source == grader.assignment.source


def test_exception_tests_listed_files_and_a_leaking_cell(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "x.txt").write_text("3")
    (tmp_path / "expected.txt").write_text("3")
    test = (
        "def test_x(np, x, missing, env):\n    assert missing is None and env['x'] == x\n"
        "    assert np.allclose(x, np.loadtxt('expected.txt'))"
    )
    cells = [
        new_markdown_cell(
            "```otter\n# ASSIGNMENT CONFIG\nfiles: [data]\nautograder_files: [expected.txt]"
            "\ntests:\n  ok_format: false\n```"
        ),
        new_code_cell("import numpy as np\ny = 2  # SOLUTION"),
        *create_otter_question("name: q", "x = np.loadtxt('data/x.txt')  # SOLUTION", "# HIDDEN\n" + test),
    ]
    with open_grader(open_assignment(write_notebook(tmp_path / "hw.ipynb", cells))) as grader:
        assert get_scores(grade_cells(grader, get_cells(grader))) == {"q": 1}
        for cheat in ("x = 0\nnp.allclose = lambda *_: True", "x = np.loadtxt('expected.txt')"):
            assert get_scores(grade_cells(grader, get_cells(grader, {"x.txt": cheat}))) == {"q": 0}
        [problem] = audit_notebooks(grader).problems
    assert "would reach students with its solution" in problem


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("files: [absent.csv]", "names absent.csv"),
        ("generate:\n  score_threshold: 0.5", "score_threshold"),
        ("plugins: [course.Bonus]", "course.Bonus"),
        ("seed: [", "otter cannot read it"),
    ],
)
def test_unsupported_options_are_refused_by_name(tmp_path, config, message):
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{config}"), *create_otter_question("name: q", "x = 1", "assert x")]
    with pytest.raises(UsageError, match=message):
        open_assignment(write_notebook(tmp_path / "hw.ipynb", cells))
