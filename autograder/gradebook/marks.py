"""The instructor's marks: overrides, comments, adjustments and extensions, merged from one or more sheets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.assignment.directory import SETTINGS_FILE, Assignment
from autograder.assignment.settings import suggest_name
from autograder.gradebook.marks_sheet import (
    ADJUSTMENT,
    BONUS,
    EXTENSION,
    SPECIAL_QUESTIONS,
    MarkRow,
    find_question,
    read_marks_sheet,
)
from autograder.gradebook.person_index import StudentResolver
from autograder.gradebook.text import normalize_key
from autograder.intake.submission import Submission
from autograder.reports.text import format_points

ALL_STUDENTS = "*"
ALL_STUDENTS_SYNONYMS = ("all", "everyone", "class", "allstudents", "wholeclass")
MAX_EXTENSION_DAYS = 3650


@dataclass(frozen=True)
class Mark:
    student: str
    question: str
    points: float | None
    comment: str = ""
    source: str = field(default="", compare=False)  # the path of the sheet


@dataclass(frozen=True)
class Adjustment:
    student: str
    points: float  # added to the total
    comment: str = ""
    is_bonus: bool = False
    source: str = field(default="", compare=False)


@dataclass(frozen=True)
class Extension:
    student: str
    days: float
    comment: str = ""
    source: str = field(default="", compare=False)


@dataclass(frozen=True)
class Marks:
    """In each record, `student` is a `Submission.student` or `ALL_STUDENTS`."""

    question_marks: tuple[Mark, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    extensions: tuple[Extension, ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)  # assumptions made in reading the sheets


def read_marks(
    paths: Sequence[Path], submissions: Sequence[Submission], assignment: Assignment, max_points: dict[str, float]
) -> Marks:
    """`max_points` has every question, written ones included. The files are never modified."""
    builder = _MarksBuilder(StudentResolver(submissions), assignment, max_points)
    notes: list[str] = []
    for path in {path.resolve(): path for path in paths}.values():
        rows, sheet_notes = read_marks_sheet(path, [*max_points, *SPECIAL_QUESTIONS])
        notes += sheet_notes
        for row in rows:
            builder.add_row(row)
    return builder.build_marks(notes)


class _MarksBuilder:
    """Validates rows, and merges those for the same student and question."""

    def __init__(self, resolver: StudentResolver, assignment: Assignment, max_points: dict[str, float]) -> None:
        self._resolver = resolver
        self._assignment = assignment
        self._max_points = max_points
        self._question_rows: dict[tuple[str, str], MarkRow] = {}
        self._extension_rows: dict[tuple[str, str], MarkRow] = {}
        self._adjustment_rows: dict[Adjustment, MarkRow] = {}

    def add_row(self, row: MarkRow) -> None:
        student = self._resolve_student(row)
        if question := find_question(row.question, list(self._max_points)):
            self._check_points(row, question)
            _merge_row(self._question_rows, (student, question), row)
        elif (special := find_question(row.question, SPECIAL_QUESTIONS)) == EXTENSION:
            if row.points is not None and not 0 <= row.points <= MAX_EXTENSION_DAYS:
                raise row.make_error(f"an extension is a number of days from 0 to {MAX_EXTENSION_DAYS}.")
            _merge_row(self._extension_rows, (student, EXTENSION), row)
        elif special:
            self._add_adjustment(row, student, is_bonus=special == BONUS)
        elif normalize_key(row.question) in ("total", "penalty"):
            advice = f"To change a total, write `{ADJUSTMENT}` or `{BONUS}` with the points to add, such as -2."
            raise row.make_error(f"there is no question `{row.question}`. {advice}")
        else:
            advice = suggest_name(row.question, [*self._max_points, *SPECIAL_QUESTIONS])
            raise row.make_error(f"there is no question `{row.question}`. {advice}")

    def build_marks(self, notes: Sequence[str]) -> Marks:
        return Marks(
            tuple(Mark(*key, row.points, row.comment, str(row.table.path)) for key, row in self._question_rows.items()),
            tuple(self._adjustment_rows),
            tuple(
                Extension(student, row.points, row.comment, str(row.table.path))
                for (student, _), row in self._extension_rows.items()
                if row.points is not None
            ),
            tuple(notes),
        )

    def _resolve_student(self, row: MarkRow) -> str:
        if row.student == ALL_STUDENTS:
            return ALL_STUDENTS
        if normalize_key(row.student) in ALL_STUDENTS_SYNONYMS and not self._resolver.find_students(row.student):
            return ALL_STUDENTS
        return self._resolver.resolve_student(row.table, row.line, row.student)

    def _check_points(self, row: MarkRow, question: str) -> None:
        maximum = self._max_points[question]
        if row.points is None or 0 <= row.points <= maximum:
            return
        if question in self._assignment.settings.written and row.points > 0:
            advice = f"To change that, set `points` under [written.{question}] in {SETTINGS_FILE}."
        else:
            advice = f"To change the total, add a line for `{ADJUSTMENT}` or `{BONUS}`."
        problem = f"`{question}` is worth {format_points(maximum)} points, so it cannot be given"
        raise row.make_error(f"{problem} {format_points(row.points)}. {advice}")

    def _add_adjustment(self, row: MarkRow, student: str, is_bonus: bool) -> None:
        if is_bonus and (row.points or 0) < 0:
            raise row.make_error(f"a bonus cannot be {format_points(row.points)}. Use `{ADJUSTMENT}` to deduct points.")
        if not row.points and not row.comment:
            return
        adjustment = Adjustment(student, row.points or 0, row.comment, is_bonus, str(row.table.path))
        if earlier := self._adjustment_rows.get(adjustment):
            advice = "Delete one, or give them different comments so that both count."
            raise row.make_error(f"{earlier.describe_location(row)} has the same {row.question}. {advice}")
        self._adjustment_rows[adjustment] = row


def _merge_row(rows: dict[tuple[str, str], MarkRow], key: tuple[str, str], row: MarkRow) -> None:
    """One row may give the points and another the comment, but they must not conflict."""
    earlier = rows.get(key, row)
    points = {earlier.points, row.points} - {None}
    comments = {earlier.comment, row.comment} - {""}
    if len(points) > 1 or len(comments) > 1:
        raise row.make_error(f"{earlier.describe_location(row)} marks the same student and question differently.")
    rows[key] = replace(row, points=next(iter(points), None), comment=next(iter(comments), ""))
