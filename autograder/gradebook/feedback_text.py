"""A whole result as plain text, for an LMS's comment field or a file of the type that the student submitted."""

import textwrap

from autograder.reports.text import escape_unprintable, format_points, format_question
from autograder.results import Adjustment, Result, WrittenResult


def format_feedback_text(result: Result) -> str:
    if result.total is None:
        heading = "No total yet. This is not a zero."
    else:
        heading = f"Total: {format_points(result.total)}/{format_points(result.max_points)}"
    lines = [heading, result.message, *result.notes]
    if result.lateness and not result.lateness.penalty_fraction:
        lines.append(result.lateness.describe())
    lines += map(_format_adjustment, result.applied_adjustments)
    lines += [
        format_question(question)
        for question in result.questions
        if result.status == "graded" or question.override is not None or question.comment
    ]
    lines += [_format_written(written) for written in result.written if written.max_points or written.comment]
    return escape_unprintable("\n".join(filter(None, lines)))


def _format_adjustment(adjustment: Adjustment) -> str:
    if not adjustment.points:
        return adjustment.comment
    return f"{adjustment.label.capitalize()}: {adjustment.points:+g}. {adjustment.comment}".rstrip()


def _format_written(written: WrittenResult) -> str:
    score = (
        "not marked yet"
        if written.score is None
        else f"{format_points(written.score)}/{format_points(written.max_points)}"
    )
    comment = textwrap.indent(f"\nComment: {written.comment}", "    ") if written.comment else ""
    return f"{written.id}  {score}{comment}"
