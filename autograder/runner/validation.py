"""Detecting authors' errors that would change the total, or work for the author and fail for students."""

import ast
import inspect
import math
import re
import unittest
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pytest

from autograder.assignment.directory import Assignment
from autograder.assignment.outline import get_defined_name, parse_file
from autograder.assignment.settings import suggest_name
from autograder.errors import UsageError
from autograder.runner.pytest_compat import get_fixture_functions

DECLARATION_NAMES = ("question", "agrees_with_reference", "script_agrees_with_reference")
IN_PROCESS_FIXTURES = frozenset({"capfd", "capfdbinary", "capsysbinary", "capteesys", "caplog", "recwarn"})


def is_hidden(assignment: Assignment, item: pytest.Item) -> bool:
    return item.path.is_relative_to(assignment.reference_directory)


def validate_item(assignment: Assignment, item: pytest.Function) -> None:
    if item.cls and issubclass(item.cls, unittest.TestCase):
        raise UsageError(
            f"{item.path}: `{item.originalname}` is in a unittest.TestCase, which cannot ask for `student`."
            f" Write `import {assignment.name}` to get the student's module instead."
        )
    errors = chain(
        _find_declaration_errors(assignment, item), _find_fixture_errors(assignment, item), _find_function_errors(item)
    )
    if error := next(errors, None):
        raise UsageError(f"{item.path}: `{item.originalname}` {error}")


def validate_check_files(assignment: Assignment, files: Sequence[Path], items: Sequence[pytest.Function]) -> None:
    for file in files:
        file_items = [item for item in items if item.path == file]
        collected_names = {item.originalname for item in file_items} | {i.cls.__name__ for i in file_items if i.cls}
        for line_number, error in _find_uncollected_checks(parse_file(file).body, collected_names):
            raise UsageError(f"{file}, line {line_number}: {error}")
    if assignment.solution_path.is_file():
        _reject_misplaced_checks(
            assignment, [*files, *assignment.check_files.suite_paths], {item.originalname for item in items}
        )
    _reject_hidden_imports(assignment)


def _find_declaration_errors(assignment: Assignment, item: pytest.Function) -> Iterator[str]:
    marks = list(item.iter_markers("question"))
    if len(marks) != 1 or len(marks[0].args) != 1:
        yield f"needs exactly one @question(name, points=...), unless its file imports `{assignment.name}`."
        return
    name, points = marks[0].args[0], marks[0].kwargs.get("points")
    if name in assignment.settings.given:
        yield f"is for `{name}`, which is listed under `given`, so students get it whole."
    if name not in (*assignment.outline.names, *assignment.settings.scripts):
        suggestion = suggest_name(str(name), [*assignment.outline.names])
        yield f"is for `{name}`, which the solution does not define. {suggestion}"
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        yield f"must be worth 0 points or more, not {points!r}."
    if not inspect.getdoc(item.function):
        yield "needs a docstring: its first line is the title that students see."


def _find_fixture_errors(assignment: Assignment, item: pytest.Function) -> Iterator[str]:
    is_public, providers = not is_hidden(assignment, item), get_fixture_functions(item)
    if "reference" in item.fixturenames and is_public:
        yield f"asks for `reference`, which students never get. Move it to {assignment.reference_directory}."
    if "student" not in item.fixturenames:
        yield "does not ask for `student`, so it would check nothing."
    for name in item.fixturenames:
        if name in IN_PROCESS_FIXTURES:
            yield f"asks for `{name}`, which cannot capture a student's process. `capsys` can."
        if name not in {*providers, "request"}:
            yield f"asks for `{name}`, which is neither a fixture nor drawn by @given."
        file = Path(inspect.getfile(providers[name])) if name in providers else item.path
        if is_public and file.name == "conftest.py" and not file.is_relative_to(assignment.public_directory):
            yield f"needs `{name}` from {file}, which students never get. Move that to {assignment.public_directory}."


def _find_function_errors(item: pytest.Function) -> Iterator[str]:
    if item.get_closest_marker("skip") or item.get_closest_marker("xfail"):
        yield "is marked skip or xfail, or has no parameter values. Fix it or remove it."
    if inspect.iscoroutinefunction(item.function):
        yield "is async, which checks cannot be."


def _reject_misplaced_checks(assignment: Assignment, files: Sequence[Path], collected_names: set[str]) -> None:
    course = assignment.public_directory.parent.parent
    directories = (assignment.public_directory, assignment.reference_directory)
    for file in sorted({file for directory in directories for file in directory.rglob("*.py")} - {*files}):
        is_visible = not any(part.startswith(".") for part in file.relative_to(course).parts)
        has_checks = is_visible and re.search(rb"@question\(|agrees_with_reference\(", file.read_bytes())
        if has_checks and any(_find_uncollected_checks(parse_file(file).body, collected_names)):
            raise UsageError(f"{file}: its checks would never run. They go in test_*.py, directly in either directory.")


def _reject_hidden_imports(assignment: Assignment) -> None:
    public_files = sorted(assignment.public_directory.glob("*.py"))
    hidden_modules = {path.stem for path in assignment.reference_directory.glob("*.py")}
    hidden_modules -= {assignment.name, *(path.stem for path in public_files)}
    for file in public_files:
        if not hidden_modules or file == assignment.stub_module_path:
            continue
        for line_number, module in _list_imports(parse_file(file)):
            if module in hidden_modules or module == "reference":
                raise UsageError(f"{file}, line {line_number}: it imports `{module}`, which students never get.")


def _find_uncollected_checks(body: list[ast.stmt], collected_names: set[str]) -> Iterator[tuple[int, str]]:
    """Yield the line number and the error of each check that pytest silently drops."""
    names = [get_defined_name(statement) for statement in body]
    for index, (name, statement) in enumerate(zip(names, body, strict=True)):
        if isinstance(statement, ast.ClassDef):
            yield from _find_uncollected_checks(statement.body, collected_names)
        calls = getattr(statement, "decorator_list", [getattr(statement, "value", None)])
        called_names = {ast.unparse(call.func).rpartition(".")[2] for call in calls if isinstance(call, ast.Call)}
        is_mark_alias = isinstance(statement, ast.Assign) and "question" in called_names
        if not is_mark_alias and called_names.intersection(DECLARATION_NAMES) and name not in collected_names:
            yield statement.lineno, "this check would never run: give it a name that starts with `test_`."
        if name in collected_names and name in names[:index]:
            yield statement.lineno, f"`{name}` is defined twice, so the first would never run."


def _list_imports(module: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from ((node.lineno, name.partition(".")[0]) for name in names)
