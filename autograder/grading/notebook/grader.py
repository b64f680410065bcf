"""Grading one submission of a notebook assignment, from its files to its result record."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from autograder.assignment.notebook import CellQuestion
from autograder.grading.base import BROKEN_CHECK, BaseGrader
from autograder.grading.combining import merge_results
from autograder.grading.notebook.key import NotebookKey
from autograder.grading.notebook.manual import find_manual_answer
from autograder.grading.notebook.model import PreparedNotebook, select_tests
from autograder.grading.notebook.run import NotebookRun, has_failure
from autograder.grading.notebook.substitution import retry_with_substitutes
from autograder.results import CheckResult, QuestionResult, Result, WrittenResult
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import WorkerSession
from autograder.submission.notebook_selection import NotebookSelector
from autograder.submission.selection import select_best_result
from autograder.submission.timeline import Timeline


class NotebookGrader(BaseGrader):
    def __init__(self, key: NotebookKey, launcher: Launcher) -> None:
        self.key, self.launcher = key, launcher
        self.assignment, self.notebooks = key.preparation
        self._selector = NotebookSelector(self.assignment)

    def grade_files(self, files: dict[str, bytes], *, hidden: bool, deadline: float | None) -> Result:
        versions, notes = self._selector.select_timelines(files)
        parts = [
            select_best_result([self.grade_timeline(prepared, timeline, hidden, deadline) for timeline in timelines])
            if timelines
            else _build_missing_result(prepared, hidden)
            for prepared, timelines in zip(self.notebooks, versions, strict=True)
        ]
        result = merge_results(parts)
        result = replace(result, notes=(*result.notes, *notes), written=tuple(self._find_answers(versions, parts)))
        errors = [
            f"{prepared.notebook.file_name}: the test {name} fails on the solution itself:\n{details}"
            for prepared in self.notebooks
            for (_, name), details in prepared.errors.items()
        ]
        if any(question.score is None for question in result.questions):
            return replace(result, status="grader error", message=BROKEN_CHECK, staff_log="\n".join(errors))
        return result

    def grade_timeline(
        self, prepared: PreparedNotebook, timeline: Timeline, hidden: bool = True, deadline: float | None = None
    ) -> Result:
        open_session = partial(WorkerSession, self.assignment, launcher=self.launcher, deadline=deadline)
        run = NotebookRun(prepared, timeline, open_session, hidden)
        outcomes, substituted_names = run.run_questions(timeline.steps, timeline.points), dict[str, tuple[str, ...]]()
        notes = tuple(dict.fromkeys(run.notes))  # before a retry adds any
        if hidden:
            outcomes, substituted_names = retry_with_substitutes(run, outcomes)
        questions = tuple(
            QuestionResult(
                question.id,
                _apply_all_or_nothing(question, outcomes[question.id]),
                substituted_names=substituted_names.get(question.id, ()),
                cell_numbers=_find_cell_numbers(timeline, question.id),
            )
            for question in prepared.notebook.questions
            if question.id in outcomes
        )
        return Result("graded", questions, notes=notes, file=timeline.program.path, code=timeline.program.listings)

    def _find_answers(self, versions: list[list[Timeline]], parts: list[Result]) -> Iterator[WrittenResult]:
        """An answer comes from the version that was graded or, if it has none, from another version."""
        answers = {}
        for prepared, timelines, part in zip(self.notebooks, versions, parts, strict=True):
            for timeline in sorted(timelines, key=lambda timeline: timeline.program.path == part.file):
                for question in prepared.notebook.manual_questions:
                    text, cells = find_manual_answer(question, timeline)
                    numbers = tuple(cell.index + 1 for cell in cells) if timeline.program.is_notebook else ()
                    if text:
                        answers[question.id] = text, timeline.program.path, numbers
        for written in self.key.written:
            text, path, numbers = answers.get(written.id, ("", "", ()))
            yield replace(written, answer=text, file=path, cell_numbers=numbers)


def _apply_all_or_nothing(question: CellQuestion, results: list[CheckResult]) -> tuple[CheckResult, ...]:
    if question.all_or_nothing and has_failure(results):
        return tuple(replace(result, partial_score=0) for result in results)
    return tuple(results)


def _find_cell_numbers(timeline: Timeline, question_id: str) -> tuple[int, ...]:
    """Return the numbers of the code cells that hold the answer, which an earlier question may share."""
    end = timeline.points[question_id].position + 1
    for start in sorted({0, *(p.position + 1 for p in timeline.points.values() if p.position + 1 < end)}, reverse=True):
        if cells := [cell for cell in timeline.find_answer_cells(start, end) if cell.cell_type == "code"]:
            return tuple(cell.index + 1 for cell in cells) if timeline.program.is_notebook else ()
    return ()


def _build_missing_result(prepared: PreparedNotebook, hidden: bool) -> Result:
    message = f"{prepared.notebook.file_name} is not in the submission."
    checks = {
        question.id: tuple(
            replace(unknown, outcome="not started", message=message)
            for _, unknown in select_tests(question, hidden=hidden)
        )
        for question in prepared.notebook.questions
    }
    return Result("graded", tuple(QuestionResult(id, results) for id, results in checks.items() if results))
