"""Downloading and uploading the sheet for marking offline."""

import tempfile
from pathlib import Path

from starlette.responses import Response

from autograder.batch.offline_sheet import SheetConflict, export_sheet, import_sheet
from autograder.errors import UsageError
from autograder.web.actions import Reply
from autograder.web.context import RequestContext
from autograder.web.editing import describe_mark, format_count
from autograder.web.pages import build_download


def download_sheet(context: RequestContext) -> Response:
    """Export the questions in the `question` parameters, by default the written ones."""
    questions = context.index.questions
    question_ids = [context.get_question(name).id for name in context.parameters.getlist("question")]
    question_ids = question_ids or [name for name, question in questions.items() if question.is_written] or [*questions]
    with context.record.begin_transaction():
        return build_download(export_sheet(context.record, question_ids).encode(errors="replace"), "marks.csv")


def upload_sheet(context: RequestContext, content: bytes) -> Reply:
    context.record.cache_directory.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=context.record.cache_directory) as directory:
        path = Path(directory, "sheet")
        path.write_bytes(content)
        try:
            outcome = import_sheet(context.record, path, context.marker)
        except UsageError as error:
            raise UsageError(str(error).replace(str(path), "The sheet")) from None
    message = f"Saved {format_count(len(outcome.saved), 'mark')} from the sheet."
    if outcome.conflicts:
        message += (
            f" {format_count(len(outcome.conflicts), 'line')} not applied, because the mark here has changed too:"
        )
    details = [_describe_conflict(context, conflict) for conflict in outcome.conflicts]
    return Reply(message, details=[*details, *(note.replace(str(path), "The sheet") for note in outcome.notes)])


def _describe_conflict(context: RequestContext, conflict: SheetConflict) -> str:
    offline, current = conflict
    rubric = context.get_question(offline.question).rubric
    author = f" by {current.author}" if current and current.author else ""
    values = f"kept {describe_mark(current, rubric)}{author}; the sheet has {describe_mark(offline, rubric)}"
    return f"{context.format_student(offline.student)}, {offline.question}: {values}"
