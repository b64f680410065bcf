"""A two-question course and Gradescope metadata, shared by the tests of the built zips."""

import os
import sys
from datetime import datetime, timedelta

import pytest
from fast_assignment import write_files

from autograder.assignment.directory import Assignment
from autograder.authoring.build import build_zips

RIGHT = "def double(n):\n    return 2 * n\n\n\ndef quadruple(n):\n    return double(double(n))\n"
COURSE = {
    "assignments/twice/assignment.toml": """
requirements = ["matplotlib"]
limits = {question_seconds = 0.3}
gradescope = {late_penalty_per_day = 0.1, looks = 2}
""",
    "assignments/twice/test_twice.py": '''
from autograder.checks import question

@question("double", points=1)
def test_double(student):
    """Three gives six."""
    assert student.double(3) == 6

@question("quadruple", points=2)
def test_quadruple(student):
    """Five gives twenty."""
    assert student.quadruple(5) == 20
''',
    "reference/twice/solution.py": RIGHT.replace("(n):\n", '(n):\n    """A multiple of n."""\n'),
    "reference/twice/test_twice_hidden.py": """
from hypothesis import strategies as st
from autograder.checks import agrees_with_reference

test_double = agrees_with_reference("double", st.integers(7000, 7999), points=4)
test_quadruple = agrees_with_reference("quadruple", st.integers(7000, 7999), points=8)
""",
}
DENY_SYSCALLS = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for syscall in {syscalls}:
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), syscall)
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""
LANDLOCK_CREATE_RULESET = 444
DUE = datetime.fromisoformat("2026-03-02T23:59:00-08:00")


def build_course(directory):
    write_files(directory, COURSE)
    assignment = Assignment.from_directory(directory / "assignments" / "twice")
    build_zips(assignment, directory)
    return assignment


def run_on_hidden_inputs(statement):
    """Return a correct answer that executes `statement` only for the inputs of the hidden checks."""
    return RIGHT.replace("    return 2 * n", f"    if n >= 7000:\n        {statement}\n    return 2 * n")


def deny_syscalls(*syscalls):
    """Return a command prefix that simulates a kernel without `syscalls`."""
    return [sys.executable, "-c", DENY_SYSCALLS.format(syscalls=syscalls)]


def force_confinement(confinement):
    """Return the command prefix under which the grader chooses `confinement`."""
    if confinement == "landlock":
        return []
    if os.geteuid():
        pytest.skip("only root can switch user")
    return deny_syscalls(LANDLOCK_CREATE_RULESET)


def format_time(hours):
    return (DUE + timedelta(hours=hours)).isoformat(timespec="microseconds")


def make_metadata(hours=-1, earlier=(), extensions=(0,)):
    """Return the metadata of a submission `hours` after the due date. `earlier` holds (hours, results) pairs."""
    previous = [
        {
            "submission_time": format_time(earlier_hours),
            "score": str(results["score"]),
            "autograder_error": False,
            "results": None,
        }
        for earlier_hours, results in earlier
    ]
    if earlier:  # only the latest has its results, with null for what was not set
        latest = earlier[-1][1]
        previous[-1]["results"] = latest | {"tests": [{"extra_data": None} | test for test in latest["tests"]]}
    return {
        "created_at": format_time(hours),
        "assignment": {"due_date": format_time(0), "late_due_date": None, "total_points": "15.0"},
        "users": [
            {"name": "Synthetic Student", "assignment": {"due_date": format_time(extension)}}
            for extension in extensions
        ],
        "previous_submissions": previous[::-1],
    }


def get_visible_results(results):
    """Return what a student can see before publication."""
    return results | {"score": None, "tests": [test for test in results["tests"] if test["visibility"] == "visible"]}
