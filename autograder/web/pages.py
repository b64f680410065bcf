"""The pages around the marking page: the questions, the students, one submission, and the history."""

import sys
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.store.answers import AnswerReader
from autograder.store.history import load_edits
from autograder.submission.saved_cells import SavedCell
from autograder.web.context import RequestContext

PAGE_SIZE = 50


def show_questions(context: RequestContext) -> Response:
    context.state.presences.pop(context.marker, None)
    finished = context.index.questions.get(context.parameters.get("finished", ""))
    return context.render_page("questions.html", finished=finished)


def show_students(context: RequestContext) -> Response:
    query, start = context.parameters.get("query", ""), context.get_integer("start", 0)
    students = context.index.find_students(query, by_alias=context.hides_names)
    submissions = [context.index.submissions[student] for student in students[start : start + PAGE_SIZE]]
    return context.render_page(
        "students.html",
        query=query,
        start=start,
        page_size=PAGE_SIZE,
        match_count=len(students),
        rows=[(submission.student, context.record.load_final_result(submission)) for submission in submissions],
    )


def show_submission(context: RequestContext) -> Response:
    submission = context.index.submissions[context.get_student(context.parameters.get("student", ""))]
    result = context.record.load_final_result(submission)
    reader = AnswerReader(context.record.connection, submission, result)
    return context.render_page(
        "submission.html",
        student=submission.student,
        result=result,
        paths=sorted(reader.file_digests),
        cells=reader.read_cells(result.file) or [SavedCell("code", part.text, part.label) for part in result.code],
    )


def download_file(context: RequestContext) -> Response:
    """A submitted file is only ever a download, never a page of this origin."""
    submission = context.index.submissions[context.get_student(context.parameters.get("student", ""))]
    reader = AnswerReader(context.record.connection, submission, context.record.load_result(submission.student))
    paths, number = sorted(reader.file_digests), context.get_integer("number", 0)
    if not 0 < number <= len(paths):
        raise HTTPException(404, "The submission has no such file.")
    path = PurePosixPath(paths[number - 1])
    name = f"file-{number}{path.suffix}" if context.hides_names else path.name
    return build_download(reader.read_file(paths[number - 1]), name)


def show_history(context: RequestContext) -> Response:
    edits = load_edits(context.record.connection, context.get_integer("before", sys.maxsize), PAGE_SIZE)
    return context.render_page("history.html", edits=edits)


def build_download(content: bytes, name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream")
