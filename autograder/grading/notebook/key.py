"""The answer key of a notebook assignment."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from msgspec import structs

from autograder.assignment.directory import Assignment
from autograder.assignment.notebook import NotebookAssignment, SourceNotebook
from autograder.grading.base import BaseAnswerKey
from autograder.grading.notebook.model import PreparedNotebook, select_tests
from autograder.grading.notebook.preparation import (
    SOLUTION_LIMITS,
    ResourceUsage,
    analyze_notebook,
    apply_limits,
    validate_against_solution,
)
from autograder.results import CheckResult
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import WorkerSession


class Preparation(NamedTuple):
    assignment: NotebookAssignment  # with its autotests expanded, and the limits for students
    notebooks: list[PreparedNotebook]


class NotebookKey(BaseAnswerKey):
    def __init__(
        self, assignment: NotebookAssignment, open_launcher: Callable[[Assignment], AbstractContextManager[Launcher]]
    ) -> None:
        super().__init__(assignment)
        self._assignment, self._open_launcher = assignment, open_launcher

    def list_unknown_results(self, *, hidden: bool) -> dict[str, list[CheckResult]]:
        questions = (question for notebook in self._assignment.source.notebooks for question in notebook.questions)
        results = {q.id: [result for _, result in select_tests(q, hidden=hidden)] for q in questions}
        return {question_id: checks for question_id, checks in results.items() if checks}

    @property
    def has_hidden_results(self) -> bool:
        """A retry with the solution's answers is hidden too."""
        return super().has_hidden_results or len(self.get_max_points()) > 1

    def prepare(self) -> None:
        _ = self.preparation

    @cached_property
    def preparation(self) -> Preparation:
        assignment = self._assignment
        notebooks = [self._analyze_notebook(notebook) for notebook in assignment.source.notebooks]
        source = structs.replace(assignment.source, notebooks=tuple(prepared.notebook for prepared in notebooks))
        assignment = replace(assignment, source=source)
        usage, for_solution = ResourceUsage(), apply_limits(assignment, SOLUTION_LIMITS)
        with self._open_launcher(for_solution) as launcher:
            open_session = partial(WorkerSession, for_solution, launcher=launcher)
            notebooks = [validate_against_solution(notebook, open_session, usage) for notebook in notebooks]
        return Preparation(apply_limits(assignment, usage.scale_limits()), notebooks)

    def _analyze_notebook(self, notebook: SourceNotebook) -> PreparedNotebook:
        prepared = analyze_notebook(self._assignment, notebook)
        if notebook.autotest_templates is None:
            return prepared
        from autograder.grading.notebook.autotests import expand_autotests  # which imports Jinja and IPython

        return analyze_notebook(self._assignment, expand_autotests(prepared.solution, notebook.autotest_templates))
