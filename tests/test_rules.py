"""Banned built-ins, source rules, the options of `agrees_with_reference`, and `with` and `send` on proxies."""

import sys

import pytest
from program_course import open_grade_function, write_assignment

from autograder.assignment.banned_names import validate_banned_packages
from autograder.authoring.audit import audit_assignment
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey
from autograder.runtime.banned import BannedCallGuard

SOLUTION = """
def order(xs):
    out = []
    for x in xs:
        out.insert(sum(y <= x for y in out), x)
    return out

def total(xs):
    return xs[0] + total(xs[1:]) if xs else 0

def take(xs, k):
    return xs[:k]

def accumulate():
    value = 0
    while True:
        value += yield value

class Door:
    def __enter__(self):
        self.is_open = True
        return self
    def __exit__(self, *error):
        self.is_open = False
"""
CHECKS = '''
from autograder.checks import assert_avoids, assert_uses, question

@question("order", points=1)
def test_order(student):
    """It sorts."""
    assert student.order([3, 1, 2]) == sorted([3, 1, 2])

@question("total", points=1)
def test_total(student):
    """It recurses."""
    assert student.total([1, 2]) == 3
    assert_avoids(student, "total", "loop")
    assert_uses(student, "total", "recursion")

@question("accumulate", points=1)
def test_accumulate(student):
    """It adds what it is sent."""
    generator = student.accumulate()
    assert [next(generator), generator.send(2), generator.send(3)] == [0, 2, 5]

@question("Door", points=1)
def test_door(student):
    """It is open inside `with`."""
    with student.Door() as door:
        assert door.is_open
    assert door.is_open is False
'''
HIDDEN_CHECKS = """
from hypothesis import strategies as st
from autograder.checks import agrees_with_reference

pairs = st.lists(st.integers(1, 9)).flatmap(lambda xs: st.tuples(st.just(xs), st.integers(0, len(xs))))
test_take = agrees_with_reference("take", arguments_from=pairs, compare_arguments=False, points=1)
"""
MISTAKES = """
from autograder.checks import mistake

@mistake("total")
def loops(xs):
    return sum(x for x in xs)

@mistake("order")
def calls_sorted(xs):
    return sorted(xs)
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    settings = 'cases = 10\nimpure = ["take"]\nbanned = ["sorted", "list.sort", "max", "heapq", "numpy.ndarray.sort"]'
    public_files = {"assignment.toml": settings, "test_rules.py": CHECKS}
    reference_files = {"solution.py": SOLUTION, "test_hidden.py": HIDDEN_CHECKS, "mistakes.py": MISTAKES}
    with open_grade_function(write_assignment(tmp_path_factory.mktemp("c"), "a", public_files, reference_files)) as g:
        yield g


def test_audit_applies_the_rules_to_known_answers(grade):
    assert audit_assignment(grade.grader.key).problems == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def order(xs): return sorted(xs)", "sorted"),
        ("order = sorted", "sorted"),
        ("from builtins import sorted as s\ndef order(xs): return s(*[xs])", "sorted"),
        ("def order(xs): return next(map(sorted, [xs]))", "sorted"),
        ("def order(xs): return eval('sorted(xs)')", "sorted"),
        ("from functools import partial\ns = partial(sorted)\ndef order(xs): return s(xs)", "sorted"),
        ("def order(xs): return min([[1, 2, 3]], key=max)", "max"),
        ("def order(xs): ys = xs[:]; ys.sort(); return ys", "list.sort"),
        ("def order(xs): ys = xs[:]; f = getattr(ys, 'sort'); f(); return ys", "list.sort"),
        ("def order(xs):\n try: sorted(xs)\n except BaseException: return [1, 2, 3]", "sorted"),
        ("def order(xs):\n import heapq\n heapq.heapify([]); return [1, 2, 3]", "heapq"),
        ("import numpy\ndef order(xs): a = numpy.array(xs); a.sort(); return a.tolist()", "numpy.ndarray.sort"),
    ],
)
def test_banned_callable_is_detected_under_any_alias(grade, source, name):
    assert grade(source)["order"].first_failure.message.startswith(f"uses {name},")


@pytest.mark.parametrize(
    "source",
    [
        "import statistics\ndef order(xs): return [1, statistics.median(xs), 3]",
        "def sorted(xs): return [1, 2, 3]\ndef order(xs): return sorted(xs)",
        "print(sorted([1]))\nclass A:\n def sort(self): return [1, 2, 3]\ndef order(xs): return A().sort()",
    ],
)
def test_library_calls_and_namesakes_are_allowed(grade, source):
    assert grade(source)["order"].score == 1


def test_python_only_bans_do_not_use_monitoring():
    with BannedCallGuard(["sklearn", "numpy.polyfit"]):
        assert sys.monitoring.get_tool(4) is None


@pytest.mark.parametrize("name", ["sortd", "list.sorted", "math.squareroot", "no_such_package.fn", "sorted()"])
def test_unknown_banned_name_is_an_error(tmp_path, name):
    assignment = write_assignment(tmp_path, "a", {"assignment.toml": f'banned = ["{name}"]'}, {"solution.py": "x = 1"})
    validate = AnswerKey if name.startswith(("list.", "math.", "sorted(")) else validate_banned_packages
    with pytest.raises(UsageError, match="which does not exist"):
        validate(assignment)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("def add(xs):\n\n    return sum(x for x in xs)\ndef total(xs): return add(xs)", "line 3 of a.py, in add"),
        (
            {"a.py": "import util\ndef total(xs): return util.f(xs)", "util.py": "def f(xs):\n while 1: return 3"},
            "must not use a loop, but does\nat line 2 of util.py",
        ),
        ("def total(xs):\n total = sum(xs)\n return total", "must use recursion, but does not\nat line 1"),
        ("def total(xs): return _f(xs)\ndef _f(xs): return xs[0] + total(xs[1:]) if xs else 0", ""),
        ("def total(xs):\n def go(i): return xs[i] + go(i + 1) if i < len(xs) else 0\n return go(0)", ""),
        ("Z = [0 for _ in 'a']\ntotal = lambda xs: xs[0] + total(xs[1:]) if xs else Z[0]\nfor _ in Z: pass", ""),
    ],
)
def test_source_rules_cover_helpers(grade, files, message):
    assert grade(SOLUTION)["total"].score == 1  # the same responses must not be taken for a cached pass
    failure = grade(files)["total"].first_failure
    assert message in failure.message if message else failure is None


def test_result_alone_is_compared(grade):
    assert grade("def take(xs, k):\n del xs[k:]\n return xs")["take"].score == 1
    assert grade("def take(xs, k): return xs[: k + 1]")["take"].score == 0


def test_failure_shows_what_was_sent(grade):
    failure = grade("def accumulate():\n x = 0\n while True: x = yield x")["accumulate"].first_failure
    assert failure.call.endswith(".send(3)")


def test_exit_cannot_suppress_a_failed_assertion(grade):
    source = "class Door:\n is_open = False\n def __enter__(self): return self\n def __exit__(self, *e): return True"
    assert grade(source)["Door"].score == 0
