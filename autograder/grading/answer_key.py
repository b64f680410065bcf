"""The answer key: an assignment's checks, solution and known answers, loaded once for the whole class."""

import importlib
from dataclasses import replace
from types import ModuleType
from typing import Any

from autograder.assignment.banned_names import validate_banned_members
from autograder.assignment.directory import SETTINGS_FILE, Assignment
from autograder.assignment.outline import describe_load_error
from autograder.assignment.settings import suggest_name
from autograder.checks.known import KNOWN_ANSWER_MODULES, collect_known_answers
from autograder.client.local import LocalSession
from autograder.client.prefetch import PassCache
from autograder.errors import UsageError
from autograder.grading.base import BaseAnswerKey
from autograder.grading.student_tests import StudentTestGrader
from autograder.results import CheckResult
from autograder.runner.check_results import build_check_result
from autograder.runner.collection import collect_checks
from autograder.runner.imports import enable_assignment_imports
from autograder.runner.model import Check, PreparedCheck
from autograder.runner.preparation import prepare_check
from autograder.runner.reference import Reference, create_reference_scripts
from autograder.runner.suite import Suite


class AnswerKey(BaseAnswerKey):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        assignment.read_data_files()  # reports a missing file by name, before the solution fails on it
        validate_banned_members(assignment)
        with enable_assignment_imports(assignment):
            is_importable = assignment.outline.names or not assignment.is_script  # a script would wait for input
            self.solution = vars(self._import_module("solution") if is_importable else ModuleType("solution"))
            with collect_known_answers() as self.known_answers:
                for name in KNOWN_ANSWER_MODULES:
                    if (assignment.reference_directory / f"{name}.py").is_file():
                        self._import_module(name)
            self.questions = collect_checks(assignment)
        if assignment.settings.student_tests.file:
            checks = StudentTestGrader(assignment, self.known_answers).checks
            self.questions[assignment.settings.student_tests.question] = checks
        groups = dict.fromkeys(check.group for checks in self.questions.values() for check in checks)
        self.suites = [group for group in groups if isinstance(group, Suite)]
        self._validate_names()
        self.reference = Reference(self.solution | create_reference_scripts(assignment), assignment.pure_functions)
        self.pass_cache: PassCache | None = PassCache()
        self._prepared_checks: dict[Check, PreparedCheck] = {}

    def list_unknown_results(self, *, hidden: bool) -> dict[str, list[CheckResult]]:
        return {
            name: [replace(build_check_result(check, None), outcome="error") for check in checks]
            for name, checks in self.select_checks(hidden=hidden).items()
        }

    def prepare(self) -> None:
        self.prepare_all_checks()

    def select_checks(self, *, hidden: bool) -> dict[str, list[Check]]:
        """Return each question's checks, with or without the hidden ones."""
        selected = {name: [c for c in checks if hidden or not c.hidden] for name, checks in self.questions.items()}
        return {name: checks for name, checks in selected.items() if checks}

    def prepare_checks(self, checks: list[Check]) -> list[PreparedCheck]:
        """Draw the cases of `checks` and run them on the solution, unless that has been done."""
        for check in checks:
            if check not in self._prepared_checks:
                self._prepared_checks[check] = prepare_check(check, self.create_session(), self.reference)
        return [self._prepared_checks[check] for check in checks]

    def prepare_all_checks(self) -> list[PreparedCheck]:
        return self.prepare_checks([check for checks in self.questions.values() for check in checks])

    def create_session(self, replacements: dict[str, Any] | None = None) -> LocalSession:
        """Return a session on the solution in this process, with `replacements` for some of its names."""
        return LocalSession(self.assignment, namespace=self.solution | replacements if replacements else self.solution)

    def _import_module(self, name: str) -> ModuleType:
        try:
            return importlib.import_module(name)
        except Exception as error:
            raise UsageError(describe_load_error(self.assignment.reference_directory / f"{name}.py", error)) from None

    def _validate_scripts(self) -> None:
        assignment = self.assignment
        settings_path = assignment.public_directory / SETTINGS_FILE
        if not self.questions:
            raise UsageError(f"{assignment.public_directory} has no checks: its test files hold no test that runs.")
        for name in assignment.settings.scripts:
            if name in assignment.outline.names:
                raise UsageError(f"{settings_path}: `{name}` is a script, so solution.py must not define it too.")
            if name not in self.questions:
                raise UsageError(f"{settings_path}: the script `{name}` has no check.")

    def _validate_names(self) -> None:
        assignment, settings = self.assignment, self.assignment.settings
        settings_path = assignment.public_directory / SETTINGS_FILE
        self._validate_scripts()
        for name in assignment.outline.names:
            if name not in self.questions and not self.suites:
                raise UsageError(
                    f"{assignment.solution_path}: `{name}` has no check. Write one, start its name with an underscore"
                    f" to keep it from students, or list it under `given` in {SETTINGS_FILE} to hand it out."
                )
        for known in self.known_answers:
            if known.question not in (*self.questions, *assignment.outline.names):
                path = assignment.reference_directory / f"{known.answer.__module__}.py"
                raise UsageError(f"{path}: `{known.name}` is for `{known.question}`, which is not a question.")
        for name in [*settings.impure, *settings.given]:
            if name not in self.solution:
                suggestion = suggest_name(name, [*assignment.outline.names])
                raise UsageError(
                    f"{settings_path}: it names `{name}`, which the solution does not define. {suggestion}"
                )
        for name in settings.written:
            if not name.isidentifier() or name in self.questions:
                raise UsageError(f"{settings_path}: `written.{name}` needs a name of its own, like `why_it_rises`.")
