"""Turning the tests of existing suites into checks. A run on the solution lists them, and a handout has that list."""

import math
from collections.abc import Iterator
from pathlib import Path

import msgspec

from autograder.assignment.directory import STARTER_DIRECTORY, Assignment, read_tree
from autograder.client.local import LocalSession
from autograder.errors import UsageError
from autograder.rpc.failures import BannedCall
from autograder.rpc.suite_outcomes import COLLECTION_ID, SuiteOutcome
from autograder.runner.model import Check
from autograder.runner.suite import Suite, SuiteExecution
from autograder.submission.program import read_program

SUITE_TESTS_NAME = "suite-tests.json"  # in a handout: the public tests, by file name
WITHHELD_ENTRIES = ("lesson.md", "autograder")


def collect_suite_checks(assignment: Assignment) -> Iterator[Check]:
    for path in assignment.check_files.suite_paths:
        suite = Suite(path.name, _read_suite_files(assignment, path))
        if assignment.solution_path.is_file():
            tests = _run_on_solution(assignment, path, suite)
        else:  # a file that is not listed holds tests of the student's own
            listing = (STARTER_DIRECTORY / SUITE_TESTS_NAME).read_bytes()
            tests = msgspec.json.decode(listing, type=dict[str, list[SuiteOutcome]]).get(path.name, [])
        suite.tests = tests
        yield from _build_checks(assignment, path, suite)


def _build_checks(assignment: Assignment, path: Path, suite: Suite) -> Iterator[Check]:
    is_hidden = path.parent == assignment.reference_directory
    for test in suite.tests:
        # With @question, all sets of parameters are one check, as in any other file.
        name = test.id.partition("[")[0] if test.question else test.id
        check_id = f"{'hidden ' if is_hidden else ''}{path.name}::{name}"
        if not isinstance(test.points, int | float) or not 0 <= test.points < math.inf:
            raise UsageError(f"{path}: `{name}` must be worth 0 points or more, not {test.points!r}.")
        if test.question and not test.question.isidentifier():
            raise UsageError(f"{path}: `{name}` needs a question name that is an identifier, not {test.question!r}.")
        if check_id not in suite.test_ids:
            yield Check(name, test.title, test.question or path.stem, test.points, is_hidden, check_id, (), suite)
        suite.test_ids.setdefault(check_id, []).append(test.id)


def _run_on_solution(assignment: Assignment, path: Path, suite: Suite) -> list[SuiteOutcome]:
    program = read_program(f"{assignment.name}.py", assignment.read_solution())
    session = LocalSession(assignment, program)
    try:
        with session.isolate_student_code():
            outcomes = SuiteExecution(suite, session).run_in_process(None)
    except BannedCall as error:
        raise UsageError(f"{assignment.solution_path} {error}") from None
    if failure := outcomes.get(COLLECTION_ID):
        raise UsageError(
            f"{path} cannot be run on the solution:\n{failure.source}\n{failure.message}".replace("\n\n", "\n")
        )
    suite.skipped_ids = [test_id for test_id, outcome in outcomes.items() if outcome.status == "skipped"]
    suite.record_errors({test_id: outcome for test_id, outcome in outcomes.items() if outcome.status == "failed"})
    return [
        SuiteOutcome(each.id, title=each.title, question=each.question, points=each.points)
        for each in outcomes.values()
        if each.status != "skipped"
    ]


def _read_suite_files(assignment: Assignment, path: Path) -> dict[str, bytes]:
    """Return the test file, its helper modules, the assignment's data, and the files beside it that it names."""
    files = {}
    for module in assignment.check_files.list_modules(path):
        base = path.parent if module.is_relative_to(path.parent) else assignment.public_directory
        files[module.relative_to(base).as_posix()] = module.read_bytes()
    sources = b"\n".join(files.values())
    for entry in sorted(path.parent.iterdir()):
        name = entry.name.encode()
        is_named = any(quote + name + end in sources for quote in (b'"', b"'", b"/") for end in (b'"', b"'", b"/"))
        if is_named and entry.suffix not in (".py", ".ipynb") and entry.name not in WITHHELD_ENTRIES:
            files |= read_tree(entry, path.parent)
    return assignment.read_data_files() | files
