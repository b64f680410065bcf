"""The audit fails when the checks are too weak or too strict. `.ci/run` audits the whole course."""

import re

import pytest
from conftest import COURSE_ASSIGNMENTS, copy_assignment, get_answer_key, get_assignment, run_autograder
from fast_assignment import write_files

from autograder.assignment.directory import Assignment
from autograder.assignment.settings import Limits
from autograder.authoring.audit import audit_assignment, audit_seeds
from autograder.authoring.empty_answers import load_stubs
from autograder.authoring.limit_usage import Usage
from autograder.authoring.mutate import generate_mutants
from autograder.authoring.starter_code import StarterCode
from autograder.grading.answer_key import AnswerKey


def replace_in_file(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def polyfit(tmp_path):
    public_directory, reference_directory = copy_assignment("polyfit", tmp_path)
    replace_in_file(public_directory / "assignment.toml", "banned =", "cases = 10\nbanned =")
    return public_directory, reference_directory


@pytest.fixture
def starter(tmp_path):
    assert run_autograder("new", "totals", cwd=tmp_path).returncode == 0
    return tmp_path / "assignments" / "totals", tmp_path / "reference" / "totals"


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_the_course_has_enough_known_answers(name):
    for question in get_answer_key(name).questions:
        right = [known.is_right for known in get_answer_key(name).known_answers if known.question == question]
        assert right.count(True) >= 4 and right.count(False) >= 6, question


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_the_committed_stubs_and_notebook_are_up_to_date(name):
    starter_code = StarterCode(get_assignment(name), get_answer_key(name).get_max_points())
    assert get_assignment(name).stub_module_path.read_text() == starter_code.render_module(), (
        f"run `autograder build {name}`"
    )
    assert get_assignment(name).stub_notebook_path.read_text() == starter_code.render_notebook(), (
        f"run `autograder build {name}`"
    )


def test_a_weakened_check_passes_a_mistake(polyfit):
    public_directory, reference_directory = polyfit
    replace_in_file(
        reference_directory / "test_polyfit_hidden.py",
        "design_matrix(x, degree), rtol=ROUNDING_ERROR",
        "design_matrix(x, degree), rtol=1e-3, atol=1e300",
    )
    run = run_autograder("audit", public_directory)
    assert run.returncode == 1
    assert "design_matrix: the mistake `single_precision_matrix` gets full marks." in run.stdout + run.stderr
    assert "zeros of the right shape earns points from test_powers_of_any_x" in run.stdout + run.stderr


def test_a_tolerance_that_is_too_tight_fails_a_right_answer_and_stops_the_build(polyfit, tmp_path):
    public_directory, reference_directory = polyfit
    replace_in_file(
        reference_directory / "test_polyfit_hidden.py",
        "reference.fit_poly(x, y, degree), rtol=0, atol=tolerance",
        "reference.fit_poly(x, y, degree), rtol=1e-13",
    )
    run = run_autograder("build", public_directory, "-o", tmp_path / "dist")
    assert run.returncode == 2
    assert "the right answer `inverse` fails test_least_squares_weights" in run.stderr
    assert not (tmp_path / "dist").exists()


def test_other_seeds_find_a_check_that_depends_on_the_seed(starter):
    public_directory, _ = starter
    seed_dependent_check = """
@question("running_total", points=1)
def test_even_seed(student, seed):
    "Passes only if the seed is even."
    assert student.running_total([seed % 2]) == [0]
"""
    (public_directory / "test_totals.py").write_text(
        (public_directory / "test_totals.py").read_text() + seed_dependent_check
    )
    problems = list(audit_seeds(Assignment.from_directory(public_directory), 8))
    assert 0 < len(problems) < 8 and all("test_even_seed" in problem for problem in problems)


def test_mutants_change_code_and_not_annotations():
    mutants = list(generate_mutants("import math\n\ndef f(a: int | None) -> int:\n    return a - 1\n"))
    assert {"return a + 1", "return a - 2"} <= {mutant.line for mutant in mutants}
    assert all("a: int | None" in mutant.source for mutant in mutants)


def test_a_surviving_mutant_fails_the_audit_until_it_is_explained(starter, tmp_path):
    _, reference_directory = starter
    replace_in_file(reference_directory / "solution.py", "    return totals", "    return totals or totals")
    run = run_autograder("audit", "totals", "--mutate", cwd=tmp_path)
    assert run.returncode == 1
    assert run.stdout.count("survives") == 1 and "`return totals and totals` survives" in run.stdout
    (reference_directory / "survivors.toml").write_text(
        '[running_total]\n"return totals and totals" = "Both are one."\n'
    )
    run = run_autograder("audit", "totals", "--mutate", cwd=tmp_path)
    assert run.returncode == 0 and "is explained: Both are one." in run.stdout


def write_variable_assignment(course_directory, statement):
    check = 'from autograder.checks import question\n@question("low", points=1)\ndef test_low(student):\n'
    files = {
        "assignments/a/assignment.toml": 'given = ["RAW"]',
        "assignments/a/test_a.py": f'{check}    "The smallest."\n    assert student.low == 1\n',
        "reference/a/solution.py": f"RAW = [3, -1, 1, 2]\n_MISSING = -1\n{statement}\nlow = min(RAW)\n",
    }
    return AnswerKey(Assignment.from_directory(write_files(course_directory, files) / "assignments" / "a"))


def test_a_right_answer_in_the_stubs_passes_after_a_provided_statement(tmp_path, get_grader):
    key = write_variable_assignment(tmp_path, "RAW.remove(-1)")
    assert audit_assignment(key).problems == []
    source = StarterCode(key.assignment, key.get_max_points()).render_module().replace("...", "sorted(RAW)[0]")
    assert get_grader(key).grade(lambda: {"a.py": source.encode()}).total == 1


def test_the_audit_fails_if_the_stubs_lack_a_statement_that_an_answer_needs(tmp_path):
    problems = audit_assignment(write_variable_assignment(tmp_path, "RAW.remove(_MISSING)")).problems
    assert [problem.partition("\n")[0] for problem in problems] == [
        f"low: the generated {name}, with the solution filled in, loses points:" for name in ("a.py", "a.ipynb")
    ]


def test_a_provided_statement_may_use_an_unfinished_answer(tmp_path):
    key = write_variable_assignment(tmp_path, "RAW.remove(-1)")
    replace_in_file(key.assignment.solution_path, "low = min(RAW)\n", "low = min(RAW)\nRAW.remove(low)\n")
    assert load_stubs(AnswerKey(key.assignment))["low"] is ...


def test_the_audit_names_the_right_answer_that_uses_most_of_a_limit(starter):
    public_directory, reference_directory = starter
    costly_answer = """
import time

@alternative("running_total")
def busy_wait(numbers):
    deadline = time.process_time() + 0.002
    while time.process_time() < deadline:
        pass
    return with_itertools(numbers)
"""
    with (reference_directory / "alternatives.py").open("a") as file:
        file.write(costly_answer)
    report = audit_assignment(AnswerKey(Assignment.from_directory(public_directory)))
    usages = re.findall(r"`(.*)` uses \d+% of limits\.(\w+) \(([\d.]+) of", "\n".join(report.lines))
    answer, setting, seconds = usages[0]
    assert (answer, setting) == ("busy_wait", "question_seconds") and float(seconds) >= 0.2  # over 100 calls
    assert {setting for _, setting, _ in usages} >= {"statement_seconds", "value_mb"}


@pytest.mark.parametrize(("seconds", "expected"), [(1.5, "uses 30% of"), (2, "Warning: that is over a third.")])
def test_usage_over_a_third_of_a_limit_is_a_warning(seconds, expected):
    description = Usage(seconds, "question_seconds", "loops").describe(Limits(question_seconds=5))
    assert expected in description and ("Warning" in description) == (seconds == 2)


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_each_course_question_has_a_right_answer_in_plain_loops(name):
    key = get_answer_key(name)
    answers = [known for known in key.known_answers if known.is_right and known.name.endswith("_in_loops")]
    assert {known.question for known in answers} == set(key.questions)
