"""A timeout names the line that was running, and an endless loop is waited for only once."""

from pathlib import Path

import pytest
from conftest import get_failed_questions
from fast_assignment import (
    get_fast_key,
    linux_only,
    make_grade_function,
    make_module,
    make_notebook,
    prepend_to_solution,
)

from autograder.client.student_session import StudentSession
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import PreparedCheck
from autograder.sandbox.session import WorkerSession
from autograder.submission.program import read_program

pytestmark = linux_only
LIMITS = "[limits]\nquestion_seconds = 1\nstatement_seconds = 1\n"
ENDLESS_DESIGN_MATRIX = "def design_matrix(x, degree):\n    while True: pass"


@pytest.fixture
def grade(get_grader):
    return make_grade_function(get_grader(get_fast_key()))


def get_first_failure(result, question="make_data"):
    return next(each for each in result.questions if each.id == question).first_failure


@pytest.mark.parametrize("line", ["while True: pass", "sum(range(10**12))", "import time; time.sleep(60)"])
def test_timeout_gives_the_running_line(grade, line):
    source = make_module(make_data=prepend_to_solution(line))
    failure = get_first_failure(grade(source, hidden=False))
    line_number = source.splitlines().index(f"    {line}") + 1
    assert (failure.location.label, failure.location.line_number) == ("polyfit.py", line_number)
    assert f"at line {line_number} of polyfit.py, in make_data: {line}" in failure.message


def test_timeout_in_a_helper_module_gives_its_line_and_the_calling_cell(grade):
    notebook = make_notebook(top=["import hälper"], make_data=prepend_to_solution("hälper.wärte()"))
    files = {"polyfit.ipynb": notebook, "hälper.py": "def wärte():\n    while True: pass\n"}
    failure = get_first_failure(grade(files, hidden=False))
    assert "at line 2 of hälper.py, in wärte: while True: pass\ncalled at line 2 of cell " in failure.message


def test_local_timeout_gives_the_running_line(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)  # as in a handout, the caller is a module beside the student's
    key = get_fast_key()
    source = make_module(make_data=prepend_to_solution("while True: pass"))
    session = StudentSession(key.assignment, read_program("polyfit.py", source.encode()))
    with session.isolate_student_code():
        verdicts = CheckRunner(session).run_checks(map(PreparedCheck, key.select_checks(hidden=False)["make_data"]))
    failure = next(iter(verdicts.values()))
    assert failure.location.line_number == source.splitlines().index("    while True: pass") + 1
    assert failure.message.endswith("in make_data: while True: pass")


@pytest.fixture
def grade_and_count_timeouts(get_grader, monkeypatch):
    """The result, and how many times a call ran up to the time limit."""
    reasons, build_termination = [], WorkerSession._build_termination

    def record_termination(self, worker, reason):
        reasons.append(reason)
        return build_termination(self, worker, reason)

    def grade(source):
        result = make_grade_function(get_grader(get_fast_key(LIMITS)))(source, hidden=False)
        return result, sum("time limit of 1 s" in reason for reason in reasons)

    monkeypatch.setattr(WorkerSession, "_build_termination", record_termination)
    return grade


def test_endless_loop_is_waited_for_once_whether_its_callers_are_right_or_wrong(grade_and_count_timeouts):
    wrong_predict = "def predict(w, x):\n    return design_matrix(x, len(w) - 1) @ w + 1"
    result, timeout_count = grade_and_count_timeouts(
        make_module(design_matrix=ENDLESS_DESIGN_MATRIX, predict=wrong_predict)
    )
    assert get_failed_questions(result) == {"design_matrix", "predict"}
    assert timeout_count == 1
    assert "expected" in get_first_failure(result, "predict").message  # its own fault, not the loop


def test_scratch_statements_wait_for_an_endless_loop_once(grade_and_count_timeouts):
    exploratory_code = "def explore(n):\n    while True: pass\n\nexplore(1)\nexplore(2)\nexplore(3)"
    result, timeout_count = grade_and_count_timeouts(make_module(end=exploratory_code))
    assert (get_failed_questions(result), timeout_count) == (set(), 1)


def test_caller_that_needs_the_students_own_function_keeps_its_marks(grade_and_count_timeouts):
    design_matrix = """
def design_matrix(x, degree, scale=None):
    while scale is None: pass
    return np.vander(x, degree + 1, increasing=True).tolist()
"""
    predict = "def predict(w, x):\n    return np.array(design_matrix(x, len(w) - 1, scale=1) + []) @ w"
    result, _ = grade_and_count_timeouts(make_module(design_matrix=design_matrix, predict=predict))
    assert get_failed_questions(result) == {"design_matrix"}
