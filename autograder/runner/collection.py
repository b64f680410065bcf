"""Collecting an assignment's checks with pytest. An author's error stops the collection."""

import inspect
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from autograder.assignment.directory import Assignment
from autograder.assignment.outline import describe_load_error
from autograder.errors import UsageError
from autograder.rpc.proxies import ProxyAwareType
from autograder.runner import plugin, pytest_compat
from autograder.runner.cases import CaseSet, use_hypothesis_defaults
from autograder.runner.model import Check
from autograder.runner.own_tests import OwnCodeRun, create_validity_check
from autograder.runner.pytest_variant import PytestVariant
from autograder.runner.suite_collection import collect_suite_checks
from autograder.runner.validation import is_hidden, validate_check_files, validate_item

DISABLED_PLUGINS = (
    *("cacheprovider", "debugging", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise", "terminal"),
    # These would observe only the grader process, or are replaced by `plugin`.
    *("logging", "threadexception", "unraisableexception", "warnings", "legacypath", "subtests", "tmpdir"),
)


def collect_checks(assignment: Assignment) -> dict[str, list[Check]]:
    """Return each question's checks. Call this inside `enable_assignment_imports`."""
    files = assignment.check_files.native_paths
    if not (files or assignment.check_files.suite_paths or assignment.settings.student_tests.file):
        raise UsageError(f"{assignment.public_directory} has no checks. They go in files named test_*.py.")
    collected = _collect_items(assignment, files) if files else []
    items = [item for item in collected if isinstance(item, pytest.Function)]
    questions = group_checks(assignment, items)
    validate_check_files(assignment, files, items)
    for check in collect_suite_checks(assignment):
        questions[check.question] = sorted([*questions.get(check.question, []), check], key=lambda each: each.hidden)
    if file_name := assignment.settings.student_tests.file:
        check = create_validity_check(assignment, f"The tests in {file_name} must pass on your code.", OwnCodeRun())
        questions[check.question] = [check]
    return {name: questions[name] for name in [*assignment.outline.names, *questions] if name in questions}


def group_checks(assignment: Assignment, items: Sequence[pytest.Item]) -> dict[str, list[Check]]:
    """Return each question's checks, public ones first, in the solution's order of questions."""
    items_by_test: dict[object, list[pytest.Function]] = defaultdict(list)
    for item in items:
        if isinstance(item, pytest.Function):
            validate_item(assignment, item)
            items_by_test[item.path, item.cls, item.originalname].append(item)
    checks = sorted((_build_check(assignment, items) for items in items_by_test.values()), key=lambda c: c.hidden)
    questions = {
        name: [check for check in checks if check.question == name]
        for name in (*assignment.outline.names, *assignment.settings.scripts)
    }
    return {name: checks for name, checks in questions.items() if checks}


def _build_check(assignment: Assignment, items: list[pytest.Function]) -> Check:
    """`items` are one test function's parameter sets."""
    first = items[0]
    declarations = {(mark.args[0], mark.kwargs["points"]) for item in items for mark in item.iter_markers("question")}
    if len(declarations) > 1:
        raise UsageError(
            f"{first.path}: `{first.originalname}` is one check, so all its parameters share one @question."
        )
    [(question, points)] = declarations
    vars(first.module).setdefault("type", ProxyAwareType)
    seed = zlib.crc32(f"{assignment.settings.seed} {first.originalname}".encode()) % 10**6
    parameters = inspect.signature(first.function).parameters.values()
    cases = CaseSet(first.function, [p.name for p in parameters if p.default is p.empty], seed)
    return Check(
        name=first.originalname,
        title=(inspect.getdoc(first.function) or "").partition("\n")[0],
        question=question,
        points=points,
        hidden=is_hidden(assignment, first),
        id=f"{first.path.name}::{first.originalname}",
        variants=tuple(PytestVariant(item, cases) for item in items),
    )


class _CollectionErrors:
    """pytest continues past a file that fails to import or skips itself. Grading must not."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:
            error = call.excinfo.value
            self.messages.insert(0, describe_load_error(node.path, error.__cause__ or error.__context__ or error))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.messages.append(f"{report.nodeid}: its checks were skipped, which would change the total.")


def _collect_items(assignment: Assignment, files: list[Path]) -> Sequence[pytest.Item]:
    is_in_course = assignment.solution_path.is_file()
    root = assignment.public_directory.parent.parent if is_in_course else assignment.public_directory
    options = ["-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}", "--import-mode=importlib", "-s"]
    options += ["--disable-plugin-autoload", *(f"-pno:{name}" for name in DISABLED_PLUGINS)]
    errors = _CollectionErrors()
    try:
        with pytest.MonkeyPatch.context() as patch, use_hypothesis_defaults(assignment.settings.cases):
            patch.delenv("PYTEST_ADDOPTS", raising=False)  # a `-k` there would drop checks
            items = pytest_compat.start_session([*options, *map(str, files)], [plugin, errors]).perform_collect()
    except pytest_compat.CONFTEST_IMPORT_ERROR as error:
        raise UsageError(describe_load_error(error.path, error.cause)) from None
    except Exception as error:
        raise UsageError(next(iter(errors.messages), f"The checks cannot be loaded: {error}")) from None
    if errors.messages:
        raise UsageError(errors.messages[0])
    return items
