"""The log of the marking app's edits. One edit saves any number of marks or one rubric, and is undone as a whole."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder.errors import UsageError
from autograder.store.marks import Mark, get_timestamp, load_edited_marks, load_history, save_marks
from autograder.store.rubrics import EMPTY_RUBRIC, Rubric, load_rubric_history, save_rubric


class EditConflict(UsageError):
    """The data has changed since the marker loaded it, so saving would overwrite what they have not seen."""


@dataclass(frozen=True, slots=True)
class Edit:
    id: int
    author: str
    saved_at: str
    question: str  # empty if it covers several
    student: str  # one of the students that it marked, if any
    description: str  # names no student, so that it can be shown while names are hidden
    reverted_id: int | None  # the edit that this one undid
    is_undone: bool


def save_edit(
    connection: sqlite3.Connection,
    author: str,
    description: str,
    question_id: str = "",
    student: str = "",
    reverted_id: int | None = None,
) -> int:
    """Log an edit, and return the id to save its marks or rubric with. The caller holds a transaction."""
    values = author, get_timestamp(), question_id, student, description, reverted_id
    edit_id: int = connection.execute(
        "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, 0) RETURNING id", values
    ).fetchall()[0][0]
    return edit_id


def save_edited_marks(connection: sqlite3.Connection, edit_id: int, marks: Iterable[Mark]) -> None:
    save_marks(connection, (replace(mark, edit_id=edit_id) for mark in marks))


def load_edit(connection: sqlite3.Connection, edit_id: int) -> Edit | None:
    return next(iter(_select_edits(connection, "id = ?", [edit_id], 1)), None)


def load_edits(connection: sqlite3.Connection, before_id: int, limit: int) -> list[Edit]:
    """Return the newest edits whose id is below `before_id`, newest first."""
    return _select_edits(connection, "id < ?", [before_id], limit)


def find_undoable_edit(connection: sqlite3.Connection, author: str) -> Edit | None:
    """Return the latest edit of `author` that is still in effect and is not itself an undo."""
    return next(
        iter(_select_edits(connection, "author = ? AND NOT is_undone AND reverted_id IS NULL", [author], 1)), None
    )


def find_previous_rubric(connection: sqlite3.Connection, edit: Edit) -> Rubric | None:
    """Return the rubric that undoing `edit` restores, or None if it saved no rubric. Raises EditConflict."""
    history = load_rubric_history(connection, edit.question)
    if edit.id not in history:
        return None
    if history[edit.id] != history[max(history)]:
        raise EditConflict("The rubric has been changed again since. Undo the later change first.")
    return next((history[edit_id] for edit_id in reversed(history) if edit_id < edit.id), EMPTY_RUBRIC)


def undo_edit(connection: sqlite3.Connection, edit: Edit, author: str) -> None:
    """Restore what `edit` replaced, with its original authors. The caller holds a transaction. Raises EditConflict."""
    if edit.is_undone:
        raise EditConflict("That change has already been undone.")
    marks = [_find_previous_mark(connection, mark) for mark in load_edited_marks(connection, edit.id)]
    rubric = find_previous_rubric(connection, edit)
    verb = "Redo" if edit.description.startswith("Undo: ") else "Undo"
    description = f"{verb}: {edit.description.partition(': ')[2] if edit.reverted_id else edit.description}"
    undo_id = save_edit(connection, author, description, edit.question, edit.student, edit.id)
    save_edited_marks(connection, undo_id, marks)
    if rubric is not None:
        save_rubric(connection, edit.question, rubric, undo_id)
    # Undoing an undo puts the edit that it reverted back into effect, and so on down the chain.
    reverted: Edit | None = edit
    while reverted:
        connection.execute("UPDATE edits SET is_undone = NOT is_undone WHERE id = ?", [reverted.id])
        reverted = load_edit(connection, reverted.reverted_id) if reverted.reverted_id else None


def _find_previous_mark(connection: sqlite3.Connection, mark: Mark) -> Mark:
    history = load_history(connection, mark.key)
    latest = history[-1]
    if latest != mark and not (latest.is_blank and mark.is_blank):
        raise EditConflict(f"{latest.author or 'Someone'} has changed this mark since. Undo the later change first.")
    return next((earlier for earlier in reversed(history) if earlier.revision < mark.revision), Mark(*mark.key))


def _select_edits(connection: sqlite3.Connection, condition: str, values: Sequence[object], limit: int) -> list[Edit]:
    rows = connection.execute(f"SELECT * FROM edits WHERE {condition} ORDER BY id DESC LIMIT ?", [*values, limit])
    return [Edit(*row) for row in rows]
