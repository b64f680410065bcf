"""Moodle's offline grading worksheet. Its headings are translated, so other languages are read by content."""

import html
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.errors import UsageError
from autograder.gradebook.formats.base import NO_GRADE, ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.roster import Match, Roster, RosterColumns
from autograder.gradebook.table import Table
from autograder.gradebook.text import normalize_key, parse_number, split_words
from autograder.intake.downloads.moodle import LMS
from autograder.intake.submission import Submission

IDENTIFIER = re.compile(r"\D{2,}\d+")  # `Participant 12`
MODIFIED_TIME = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.h]\d\d)[^<]{8,60}")
NO_TRANSLATIONS = "no non nein nee não nej nei nie ne nem nu ei hayır нет ні όχι いいえ 否 아니오"
NO_WORDS = frozenset(split_words(NO_TRANSLATIONS))
# Plain text, since an export may strip the markup. The instructor's own comment is kept outside them.
COMMENT_START, COMMENT_END = "Autograder feedback:", "End of autograder feedback."
PREVIOUS_COMMENT = re.compile(rf"(<p>)?{COMMENT_START}.*{re.escape(COMMENT_END)}(</p>)?", re.DOTALL | re.IGNORECASE)
MAX_COMMENT_LENGTH = 4000  # escaped, it still fits a spreadsheet's cell


@dataclass(frozen=True)
class WorksheetColumns:
    roster: RosterColumns
    grade: int | None
    maximum: int | None
    editable: Sequence[int]  # one of these says No if the grade is locked
    comments: int | None


class MoodleFormat(GradebookFormat):
    lms = LMS
    allows_extra_credit = False

    @classmethod
    def matches_table(cls, table: Table) -> bool:
        return _find_columns(table) is not None

    @cached_property
    def columns(self) -> WorksheetColumns:
        columns = _find_columns(self.table)
        assert columns is not None
        return columns

    def read_roster(self) -> Roster:
        return Roster(self.table, self.columns.roster)

    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        grade, maximum = self.columns.grade, self.columns.maximum
        points = None if maximum is None else self.table.get_number(min(self.roster.students), maximum)
        if grade is None or not points:
            raise UsageError(f"{self.table.path} has no Maximum Grade. In Moodle, grade the assignment in points.")
        return GradeColumn(grade, points)

    def match_submissions(self, submissions: Sequence[Submission]) -> list[Match]:
        numbered = [submission for submission in submissions if submission.lms == LMS and submission.lms_id]
        placeholders = self._find_placeholder_names(numbered)
        return [
            self.roster.match_lms_id(s, normalize_key(s.name) in placeholders or self._has_similar_name(s))
            if s.lms == LMS and s.lms_id
            else self.roster.match_person(s)
            for s in submissions
        ]

    def get_lock_reason(self, line: int, cell: str) -> str:
        is_locked = any(normalize_key(self.table.rows[line][column]) in NO_WORDS for column in self.columns.editable)
        return super().get_lock_reason(line, cell) or ("Moodle has locked it" if is_locked else "")

    def get_warning(self, submission: Submission, match: Match, line: int, new_grade: float | None) -> str:
        if new_grade == 0:
            return "Moodle 5.3 and later may ignore a grade of 0 on import, so check these, and enter them by hand"
        return ""

    def format_comment_cells(self, line: int, format_feedback: Callable[[], str]) -> Mapping[int, str]:
        if (column := self.columns.comments) is None:
            return {}
        text = format_feedback()
        if len(text) > MAX_COMMENT_LENGTH:
            text = f"{text[:MAX_COMMENT_LENGTH]}\n[The rest is in the feedback file.]"
        body = html.escape(text, quote=False).replace("\n", "<br>")
        body = re.sub(r';(?=[\s"]*[=+\-@])', ";<wbr>", body)  # no formula, if a spreadsheet splits at semicolons
        comment = f"<p>{COMMENT_START}</p><pre>{body}</pre><p>{COMMENT_END}</p>"
        return {column: PREVIOUS_COMMENT.sub("", self.table.rows[line][column]).strip() + comment}

    def _find_placeholder_names(self, submissions: Sequence[Submission]) -> set[str]:
        """Return what a download calls everyone under blind marking: its word for Participant."""
        column = self.columns.roster.lms_id or 0
        names = {normalize_key(re.sub(r"\d+", "", row[column])) for row in self.table.rows.values()} | {"participant"}
        counts = Counter(normalize_key(submission.name) for submission in submissions)
        if len(counts) == 1 and len(submissions) > 1 and not self.roster.people.find_by_name(submissions[0].name):
            names |= counts.keys()
        return names

    def _has_similar_name(self, submission: Submission) -> bool:
        """Moodle numbers both groups and people from 1, so a group's number must not select a person."""
        words = set(split_words(submission.name))
        return any(
            line in self.roster.people.find_by_name(submission.name)
            or not words.isdisjoint(split_words(self.roster.students[line].name))
            or not (self.roster.students[line].name or self.columns.roster.groups)
            for line in self.roster.lms_ids.find_by_id(submission.lms_id)
        )


def _find_columns(table: Table) -> WorksheetColumns | None:
    if table.find_columns("identifier") and table.find_columns("lastmodifiedgrade|maximumgrade"):
        return WorksheetColumns(
            roster=RosterColumns.from_headings(table, lms_id=table.find_columns("identifier")[0]),
            grade=min(table.find_columns("grade"), default=None),
            maximum=max(table.find_columns("maximumgrade"), default=None),
            editable=table.find_columns("gradecanbechanged"),
            comments=min(table.find_columns("feedbackcomments"), default=None),
        )
    return _infer_columns(table)


def _infer_columns(table: Table) -> WorksheetColumns | None:
    """The order is: identifier, [name, ids], status, [group], grade, maximum, editable, times, [comments]."""
    rows = [row for row in table.rows.values() if IDENTIFIER.fullmatch(row[0].strip())]
    cells = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    words = {re.sub(r"\d+", "", row[0].strip()) for row in rows}
    times = [index for index, column in enumerate(cells) if all(map(MODIFIED_TIME.fullmatch, column))]
    if len(words) != 1 or 2 * len(rows) <= len(table.rows) or len(cells) < 6 or len(times) < 2:
        return None
    maximum = max((index for index in range(3, times[-2] - 1) if _is_maximum_column(cells, index)), default=None)
    if maximum is None:  # graded by a scale, or not a worksheet
        is_worksheet = any("-" in cells[index] for index in times)
        return WorksheetColumns(RosterColumns([], [], [], 0), None, None, [], None) if is_worksheet else None
    first_time = min(index for index in times if index > maximum)
    comments = times[-1] + 1 if times[-1] + 1 < len(cells) else None
    roster = _infer_roster_columns(table, cells, grade_column=maximum - 1)
    return WorksheetColumns(roster, maximum - 1, maximum, range(maximum + 1, first_time), comments)


def _infer_roster_columns(table: Table, cells: Sequence[Sequence[str]], grade_column: int) -> RosterColumns:
    by_heading = RosterColumns.from_headings(table, lms_id=0)
    emails = [index for index in range(2, grade_column) if all("@" in cell for cell in cells[index])]
    # Under blind marking, the second column is the status, which has few distinct values.
    has_names = emails or (grade_column > 2 and 2 * len(set(cells[1])) > len(cells[1]))
    possible_groups = [grade_column - 1] if grade_column > 2 else []
    return RosterColumns([1] if has_names else [], emails, by_heading.groups or possible_groups, lms_id=0)


def _is_maximum_column(cells: Sequence[Sequence[str]], index: int) -> bool:
    """Whether the column repeats one positive number, between the grades and a column of text."""
    values = set(map(parse_number, cells[index]))
    has_grades = all(cell in NO_GRADE or parse_number(cell) is not None for cell in cells[index - 1])
    has_text = all(cell and parse_number(cell) is None for cell in cells[index + 1])
    return len(values) == 1 and all(values) and has_grades and has_text
