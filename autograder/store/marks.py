"""The instructors' marks in the class record. The table is an append-only log, so no mark is ever lost."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from autograder.results import Adjustment, QuestionResult, Result, WrittenResult
from autograder.store.rubrics import EMPTY_RUBRIC, Question, Rubric, Rubrics, apply_max_points

ALL_STUDENTS = "*"
# Values of `Mark.question` that name no question. An extension's `points` are days.
ADJUSTMENT, BONUS, EXTENSION = "(adjustment)", "(bonus)", "(extension)"

type MarkKey = tuple[str, str]  # student and question
type Marks = Mapping[MarkKey, Mark]


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True, slots=True)
class Mark:
    student: str  # or ALL_STUDENTS
    question: str
    points: float | None = None  # see `is_blank`: a blank mark deletes the previous one
    comment: str = ""
    source: str = ""  # the path of the marks file that it came from, if any
    author: str = ""
    saved_at: str = field(default_factory=get_timestamp)
    files_digest: str = ""  # identifies the submission that was marked
    answer_digest: str = ""  # identifies the answer in it
    item_ids: tuple[str, ...] = ()  # the rubric items that apply; they give the score if `points` is None
    edit_id: int | None = field(default=None, compare=False)  # the marking app's edit that saved it
    revision: int = field(default=0, compare=False)  # assigned on saving; increases over the whole log

    @property
    def key(self) -> MarkKey:
        return self.student, self.question

    @property
    def value(self) -> tuple[float | None, str, tuple[str, ...]]:
        return self.points, self.comment, self.item_ids

    @property
    def is_blank(self) -> bool:
        return self.points is None and not self.comment and not self.item_ids

    def compute_points(self, question: Question, rubric: Rubric) -> float | None:
        """Return the score that this mark gives `question`, or None if it leaves the score as it is."""
        if self.points is None:
            return rubric.compute_points(question, self.item_ids)
        return min(self.points, question.max_points)  # a regrade may have lowered the maximum

    def format_feedback(self, rubric: Rubric) -> str:
        """Return the comment for the student, preceded by a line for each rubric item."""
        items = rubric.select_items(self.item_ids)
        lines = [item.format() if self.points is None else item.description for item in items]
        return "\n".join(filter(None, [*lines, self.comment]))


_COLUMNS = (
    "student, question, points, comment, source, author, saved_at, files_digest, answer_digest, item_ids, edit_id"
)
_get_plain_columns = attrgetter(*_COLUMNS.split(", ")[:-2])


def save_marks(connection: sqlite3.Connection, marks: Iterable[Mark]) -> None:
    rows = ((*_get_plain_columns(mark), " ".join(mark.item_ids), mark.edit_id) for mark in marks)
    connection.executemany(f"INSERT INTO marks ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def load_marks(connection: sqlite3.Connection, student: str | None = None) -> dict[MarkKey, Mark]:
    """Return the current marks: all of them, or those of `student` and of the whole class."""
    condition, parameters = ("1", []) if student is None else ("student IN (?, ?)", [student, ALL_STUDENTS])
    latest = f"revision IN (SELECT max(revision) FROM marks WHERE {condition} GROUP BY student, question)"
    return {mark.key: mark for mark in _select_marks(connection, latest, parameters) if not mark.is_blank}


def load_history(connection: sqlite3.Connection, key: MarkKey) -> list[Mark]:
    """Return every revision of one mark, oldest first."""
    return _select_marks(connection, "student = ? AND question = ?", key)


def load_marks_since(connection: sqlite3.Connection, revision: int) -> list[Mark]:
    """Return every revision after `revision`, deletions included, oldest first."""
    return _select_marks(connection, "revision > ?", [revision])


def load_edited_marks(connection: sqlite3.Connection, edit_id: int) -> list[Mark]:
    return _select_marks(connection, "edit_id = ?", [edit_id])


def _select_marks(connection: sqlite3.Connection, condition: str, parameters: Sequence[object]) -> list[Mark]:
    rows = connection.execute(f"SELECT {_COLUMNS}, revision FROM marks WHERE {condition} ORDER BY revision", parameters)
    return [_convert_row(row) for row in rows]


def _convert_row(row: tuple[Any, ...]) -> Mark:
    values: tuple[Any, ...] = (*row[:-3], tuple(row[-3].split()), *row[-2:])
    return Mark(*values)


def get_extension_days(marks: Marks, student: str) -> float:
    """Return the longer of the student's own extension and the whole class's."""
    return max((mark.points or 0 for mark in _find_marks(marks, student, EXTENSION)), default=0)


def apply_marks(result: Result, marks: Marks, student: str, rubrics: Rubrics) -> Result:
    """The student's own points and comment take precedence over the whole class's. Adjustments add up."""
    if not marks and not rubrics:
        return result

    def apply_mark[Q: (QuestionResult, WrittenResult)](question: Q) -> Q:
        rubric = rubrics.get(question.id, EMPTY_RUBRIC)
        for mark in _find_marks(marks, student, question.id):
            points = mark.compute_points(question, rubric)
            override = question.override if points is None else points
            question = replace(question, override=override, comment=mark.format_feedback(rubric) or question.comment)
        return question

    result = apply_max_points(result, rubrics)
    adjustments = [
        Adjustment("bonus" if question == BONUS else "adjustment", mark.points or 0, mark.comment)
        for question in (ADJUSTMENT, BONUS)
        for mark in _find_marks(marks, student, question)
    ]
    return replace(
        result,
        questions=tuple(apply_mark(question) for question in result.questions),
        written=tuple(apply_mark(question) for question in result.written),
        adjustments=tuple(adjustments),
    )


def _find_marks(marks: Marks, student: str, question: str) -> list[Mark]:
    return [marks[key] for key in dict.fromkeys([(ALL_STUDENTS, question), (student, question)]) if key in marks]
