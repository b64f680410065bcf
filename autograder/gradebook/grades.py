"""grades.csv, with one row for each student, and changes.csv."""

from collections.abc import Sequence

from autograder.gradebook.text import escape_cell, format_csv
from autograder.intake.submission import Submission
from autograder.reports.text import format_points
from autograder.results import Result
from autograder.store.changes import ScoreChange, collect_scores

ADJUSTMENT_COLUMNS = ("late penalty", "adjustment", "bonus")
FIXED_COLUMNS = ("student", "status", "total", "possible", "name", "message")
QUESTION_SUFFIX = " (question)"  # keeps the heading of a question named after a fixed column unique


def format_grades_csv(rows: Sequence[tuple[Submission, Result]]) -> str:
    """Unknown scores are blank. A written question, an adjustment or lateness has a column once someone has one."""
    results = [result for _, result in rows]
    questions = [question.id for result in results for question in result.questions]
    written = [w.id for result in results for w in result.written if w.max_points or w.override is not None]
    labels = {adjustment.label for result in results for adjustment in result.applied_adjustments}
    score_columns = list(
        dict.fromkeys([*questions, *written, *(name for name in ADJUSTMENT_COLUMNS if name in labels)])
    )
    has_late_work = any(result.lateness for result in results)
    header = ["student", "status", *map(_format_heading, score_columns), "total", "possible", "name", "message"]
    lines = [[*header, "days late"] if has_late_work else header]
    for submission, result in rows:
        scores = result.scores | collect_scores(result)
        numbers = map(format_points, [*map(scores.get, score_columns), result.total, result.max_points])
        texts = submission.name, result.message or " ".join(result.notes)
        lines.append([escape_cell(submission.student), result.status, *numbers, *map(escape_cell, texts)])
        if has_late_work:
            lines[-1].append(str(result.lateness.days or "late") if result.lateness else "")
    return format_csv(lines)


def _format_heading(question: str) -> str:
    return question + QUESTION_SUFFIX if question.lower() in FIXED_COLUMNS else escape_cell(question)


def format_changes_csv(changes: Sequence[ScoreChange]) -> str:
    lines = [
        [
            escape_cell(change.student),
            escape_cell(change.question),
            format_points(change.old),
            format_points(change.new),
        ]
        for change in changes
    ]
    return format_csv([["student", "question", "old", "new"], *lines])
