"""The requests that change the record. Each runs in one transaction, and returns what the page should do next."""

from typing import Annotated

from msgspec import Meta, Struct

from autograder.errors import UsageError
from autograder.store.history import EditConflict, find_undoable_edit, load_edit
from autograder.store.marks import load_marks
from autograder.store.rubrics import BaseScore
from autograder.web import editing
from autograder.web.context import RequestContext, build_url
from autograder.web.groupings import BY_ANSWER
from autograder.web.index import QuestionIndex


class Reply(Struct, omit_defaults=True):
    message: str
    revision: int | None = None  # of the mark as it now is in the record
    url: str = ""  # the page to show, if not the current one
    details: list[str] = []


class MarkConflict(EditConflict):
    """The marker may save again with `revision`, which is an explicit choice to replace the other mark."""

    def __init__(self, message: str, revision: int) -> None:
        super().__init__(message)
        self.revision = revision


class MarkRequest(Struct):
    question: str
    student: str  # an alias
    by: str
    # What the page showed. The save is refused if any of it no longer holds.
    revision: int
    answer_digest: str
    member_count: int
    points: str = ""
    item_ids: list[str] = []
    comment: str = ""


class RubricRequest(Struct):
    question: str
    revision: int = 0  # of the rubric that the page showed
    item_id: str = ""
    points: str = ""
    description: str = ""
    base_score: BaseScore = "auto"


class UndoRequest(Struct):
    edit_id: Annotated[int, Meta(gt=0, lt=2**62)] | None = None  # by default, the marker's latest edit
    by: str = BY_ANSWER.name


def save_mark(context: RequestContext, request: MarkRequest) -> Reply:
    question, student = context.get_question(request.question), context.get_student(request.student)
    queue = question.get_queue(context.get_grouping(request.by))
    points = editing.parse_question_points(question, request.points)
    if question.get_answer_digest(student) != request.answer_digest or student not in queue.students:
        raise EditConflict("The answer has changed since this page was loaded.")
    if (revision := question.get_revision(student)) != request.revision:
        mark = question.marks.get(student)
        author = (mark and mark.author) or "Another marker"
        raise MarkConflict(
            f"{author} has changed this meanwhile, to: {editing.describe_mark(mark, question.rubric)}.", revision
        )
    members = queue.get_members(student)
    if len(members) > request.member_count:
        raise EditConflict(f"This mark would now go to {len(members)} students, not {request.member_count}.")
    count = editing.format_count(len(members), "student")
    editing.mark_students(question, members, context.marker, points, request.item_ids, request.comment)
    return Reply(f"Saved for {count}.", _load_revision(context, student, question))


def _load_revision(context: RequestContext, student: str, question: QuestionIndex) -> int:
    """Bypass the index, which must not see a transaction that may still fail to commit."""
    mark = load_marks(context.record.connection, student).get((student, question.id))
    return mark.revision if mark else 0


def save_item(context: RequestContext, request: RubricRequest) -> Reply:
    # Adding an item overwrites nothing, so it needs no current page.
    question = _get_unchanged_question(context, request) if request.item_id else context.get_question(request.question)
    return Reply(editing.save_item(question, context.marker, request.item_id, request.points, request.description))


def delete_item(context: RequestContext, request: RubricRequest) -> Reply:
    return Reply(editing.delete_item(_get_unchanged_question(context, request), context.marker, request.item_id))


def set_max_points(context: RequestContext, request: RubricRequest) -> Reply:
    return Reply(editing.set_max_points(_get_unchanged_question(context, request), context.marker, request.points))


def set_base_score(context: RequestContext, request: RubricRequest) -> Reply:
    return Reply(editing.set_base_score(_get_unchanged_question(context, request), context.marker, request.base_score))


def undo_edit(context: RequestContext, request: UndoRequest) -> Reply:
    connection = context.record.connection
    is_latest = request.edit_id is None
    edit = (
        find_undoable_edit(connection, context.marker)
        if request.edit_id is None
        else load_edit(connection, request.edit_id)
    )
    if edit is None:
        raise UsageError("There is nothing to undo.")
    editing.undo_checked_edit(context.index, edit, context.marker)
    question, grouping = context.index.questions.get(edit.question), context.get_grouping(request.by)
    shows_answer = is_latest and question is not None and edit.student in question.get_queue(grouping).students
    url = build_url("/mark", edit.student, question=edit.question, by=grouping.name) if shows_answer else ""
    return Reply(f"Undone: {edit.description}.", url=url)


def _get_unchanged_question(context: RequestContext, request: RubricRequest) -> QuestionIndex:
    question = context.get_question(request.question)
    if question.rubric.revision != request.revision:
        raise EditConflict("Another marker has changed the rubric since this page was loaded.")
    return question
