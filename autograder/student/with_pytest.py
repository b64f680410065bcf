"""The pytest plugin of a handout: pytest collects and reports, and the shared checker runs the checks."""

from collections.abc import Generator
from typing import Any

import pytest

from autograder.assignment.directory import Assignment
from autograder.errors import SubmissionRejected, UsageError
from autograder.reports.text import format_check_details
from autograder.results import CheckResult, Result
from autograder.runner import plugin
from autograder.runner.cases import use_hypothesis_defaults
from autograder.runner.collection import group_checks
from autograder.runner.model import Check
from autograder.runner.pytest_variant import PytestVariant
from autograder.student.checker import check_files, format_report


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(plugin)
    config.pluginmanager.register(_HandoutPlugin())


def _list_items(check: Check) -> list[pytest.Item]:
    return [variant.item for variant in check.variants if isinstance(variant, PytestVariant)]


class _HandoutPlugin:
    def __init__(self) -> None:
        self.assignment = Assignment.from_handout()
        self.questions: dict[str, list[Check]] = {}
        self.result: Result | None = None
        self.verdicts: dict[pytest.Item, CheckResult] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with use_hypothesis_defaults(self.assignment.settings.cases):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A student's own tests have no question, and run as usual."""
        suite_paths = self.assignment.check_files.suite_paths  # pytest runs these itself
        check_items = [item for item in items if item.get_closest_marker("question") and item.path not in suite_paths]
        self.questions = group_checks(self.assignment, check_items)
        for name, checks in self.questions.items():
            for item in (item for check in checks for item in _list_items(check)):
                item.extra_keyword_matches.add(name)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        question_ids = {
            mark.args[0] for item in session.items for mark in item.iter_markers("question")
        } & self.questions.keys()
        if not question_ids or session.config.option.collectonly or session.testsfailed:
            return
        try:
            self.result = check_files(self.assignment, self.questions, question_ids)
        except (SubmissionRejected, UsageError) as error:
            pytest.exit(error.args[-1], returncode=1)
        for question in self.result.questions:
            for check, verdict in zip(self.questions[question.id], question.checks, strict=True):
                self.verdicts |= dict.fromkeys(_list_items(check), verdict)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if (verdict := self.verdicts.get(item)) is None:
            return None
        passed = verdict.outcome == "passed"
        text = None if passed else f"{verdict.title}\n{format_check_details(verdict) or 'Not started.'}"
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        outcome: Any = "passed" if passed else "failed"
        item.ihook.pytest_runtest_logreport(
            report=pytest.TestReport(item.nodeid, item.location, {}, outcome, text, "call", verdict=verdict.outcome)
        )
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("not started", "o", "NOT STARTED") if getattr(report, "verdict", "") == "not started" else None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.result:
            terminalreporter.write_line(f"\n{format_report(self.result)}")
