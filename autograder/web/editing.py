"""Validating and saving edits. The caller holds a transaction, and has refreshed the index inside it."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.errors import UsageError
from autograder.gradebook.text import parse_number
from autograder.reports.text import format_points
from autograder.store.history import Edit, EditConflict, find_previous_rubric, save_edit, save_edited_marks, undo_edit
from autograder.store.marks import Mark, get_timestamp
from autograder.store.rubrics import BaseScore, Rubric, RubricItem, save_rubric
from autograder.web.index import ClassIndex, QuestionIndex

MAX_POINTS = 10_000
MAX_COMMENT_CHARACTERS = 10_000
MAX_DESCRIPTION_CHARACTERS = 300
MAX_RUBRIC_ITEMS = 50


def parse_points(text: str, minimum: float, maximum: float) -> float | None:
    """Return None for blank `text`. Raises UsageError."""
    if not text.strip():
        return None
    points = parse_number(text)
    if points is None or not minimum <= points <= maximum:
        allowed = f"from {format_points(minimum)} to {format_points(maximum)}"
        raise UsageError(f"Points must be a number {allowed}, and not “{text.strip()[:30]}”.")
    return round(points, 6) + 0.0  # -0.0 becomes 0.0


def parse_question_points(question: QuestionIndex, text: str, *, is_signed: bool = False) -> float | None:
    if question.is_written and not question.max_points and parse_number(text):
        raise UsageError("This question is worth 0 points. Give it points first.")
    return parse_points(text, 0 - question.max_points if is_signed else 0, question.max_points)


def describe_mark(mark: Mark | None, rubric: Rubric) -> str:
    if mark is None or mark.is_blank:
        return "no mark"
    points = "" if mark.points is None else format_count(mark.points, "point")
    items = [item.format() for item in rubric.select_items(mark.item_ids)]
    comment = mark.comment and f"“{mark.comment[:80]}{'…' if mark.comment[80:] else ''}”"
    return "; ".join(filter(None, [points, *items, comment])) or "only deleted rubric items"


def format_count(count: float, noun: str) -> str:
    return f"{format_points(count)} {noun if count == 1 else f'{noun}s'}"


def mark_students(
    question: QuestionIndex,
    students: Collection[str],
    author: str,
    points: float | None = None,
    item_ids: Sequence[str] = (),
    comment: str = "",
) -> None:
    """Give all `students` the same mark, in one edit. The caller has checked for conflicts."""
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise UsageError(f"A comment may have at most {MAX_COMMENT_CHARACTERS:,} characters, not {len(comment):,}.")
    selected_ids = tuple(item.id for item in question.rubric.select_items(item_ids))
    if len(selected_ids) < len(set(item_ids)):
        raise EditConflict("Another marker has deleted that rubric item.")
    template = Mark("", question.id, points, comment.strip(), "", author, get_timestamp(), item_ids=selected_ids)
    description = f"{describe_mark(template, question.rubric)}, for {format_count(len(students), 'student')}"
    connection = question.record.connection
    edit_id = save_edit(connection, author, description, question.id, next(iter(students)))
    marks = [
        replace(
            template,
            student=student,
            files_digest=question.submissions[student].files_digest,
            answer_digest=question.get_answer_digest(student),
        )
        for student in students
    ]
    save_edited_marks(connection, edit_id, marks)


def save_item(question: QuestionIndex, author: str, item_id: str, points_text: str, description: str) -> str:
    """Add a rubric item, or replace the one with `item_id`. Return a message for the marker."""
    rubric, description = question.rubric, " ".join(description.split())
    if not 0 < len(description) <= MAX_DESCRIPTION_CHARACTERS:
        raise UsageError(f"A rubric item needs a description of at most {MAX_DESCRIPTION_CHARACTERS} characters.")
    points = parse_question_points(question, points_text, is_signed=True) or 0
    item = RubricItem(item_id or secrets.token_hex(4), points, description)
    if item_id:
        items = tuple(item if other.id == item_id else other for other in rubric.items)
        _save_rubric(question, replace(rubric, items=items), author, f"changed a rubric item to {item.format()}")
        return f"Saved. {_describe_rescoring(question, item_id)}"
    if len(rubric.items) >= MAX_RUBRIC_ITEMS:
        raise UsageError(f"A rubric may have at most {MAX_RUBRIC_ITEMS} items.")
    # Deductions from 0 would give every answer 0.
    is_first_deduction = points < 0 and not any(other.points for other in rubric.items)
    if is_first_deduction and question.is_written and not _list_item_marks(question, [i.id for i in rubric.items]):
        rubric = replace(rubric, base_score="full")
    _save_rubric(question, replace(rubric, items=(*rubric.items, item)), author, f"added the item {item.format()}")
    return "Added the item."


def delete_item(question: QuestionIndex, author: str, item_id: str) -> str:
    rubric = question.rubric
    for item in rubric.select_items([item_id]):
        items = tuple(other for other in rubric.items if other != item)
        _save_rubric(question, replace(rubric, items=items), author, f"deleted the item {item.format()}")
    return f"Deleted the item. {_describe_rescoring(question, item_id)}"


def set_max_points(question: QuestionIndex, author: str, points_text: str) -> str:
    """Blank `points_text` restores the assignment's value."""
    if not question.is_written:
        raise UsageError(f"The points of `{question.id}` are those of its checks, and cannot be set here.")
    max_points = parse_points(points_text, 0, MAX_POINTS)
    rubric = replace(question.rubric, max_points=max_points, replaced_max_points=question.sample.max_points)
    _check_typed_points(question, rubric)
    formatted_points = format_count(rubric.get_max_points(question.sample), "point")
    _save_rubric(question, rubric, author, f"made the question worth {formatted_points}")
    return f"The question is now worth {formatted_points}.{_describe_typed_marks(question.marks.values())}"


def set_base_score(question: QuestionIndex, author: str, base_score: BaseScore) -> str:
    rubric = replace(question.rubric, base_score=base_score)
    _save_rubric(question, rubric, author, "changed the score that rubric items are added to")
    return "Saved. Every mark that uses the rubric is rescored."


def undo_checked_edit(index: ClassIndex, edit: Edit, author: str) -> None:
    """Undo `edit`, unless that would change or invalidate marks that were given since."""
    connection = index.record.connection
    question = index.questions.get(edit.question)
    if question and (rubric := find_previous_rubric(connection, edit)):
        removed_ids = {item.id for item in question.rubric.items} - {item.id for item in rubric.items}
        if marks := _list_item_marks(question, removed_ids):
            students = format_count(len(marks), "student")
            raise EditConflict(f"That item is in use, for {students}. Delete it in the rubric editor instead.")
        _check_typed_points(question, rubric)
    undo_edit(connection, edit, author)


def _save_rubric(question: QuestionIndex, rubric: Rubric, author: str, description: str) -> None:
    if rubric != question.rubric:
        connection = question.record.connection
        save_rubric(connection, question.id, rubric, save_edit(connection, author, description, question.id))


def _check_typed_points(question: QuestionIndex, rubric: Rubric) -> None:
    max_points = rubric.get_max_points(question.sample)
    count = sum((mark.points or 0) > max_points for mark in question.marks.values())
    if count and max_points < question.max_points:
        problem = f"The question cannot be worth {format_count(max_points, 'point')}"
        raise UsageError(f"{problem} while {format_count(count, 'typed mark')} would exceed that.")


def _list_item_marks(question: QuestionIndex, item_ids: Collection[str]) -> list[Mark]:
    return [mark for mark in question.marks.values() if any(item_id in item_ids for item_id in mark.item_ids)]


def _describe_rescoring(question: QuestionIndex, item_id: str) -> str:
    marks = _list_item_marks(question, [item_id])
    return f"Rescored {format_count(sum(m.points is None for m in marks), 'student')}.{_describe_typed_marks(marks)}"


def _describe_typed_marks(marks: Collection[Mark]) -> str:
    count = sum(mark.points is not None for mark in marks)
    return f" Typed points stay as they were, for {format_count(count, 'student')}." if count else ""
