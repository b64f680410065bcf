"""Fills one column of an LMS's gradebook or of a plain roster. What differs between them is in `formats`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.assignment.directory import Assignment
from autograder.errors import UsageError
from autograder.gradebook.feedback_text import format_feedback_text
from autograder.gradebook.formats import GRADEBOOK_FORMATS
from autograder.gradebook.formats.base import ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.formats.plain import PlainFormat
from autograder.gradebook.roster import FULL_NAME_HEADING, ID_HEADING, NAME_PART_HEADING, Match, assign_lines
from autograder.gradebook.table import MissingHeaderError, Table, read_table
from autograder.gradebook.text import escape_cell, format_csv, normalize_key, parse_number
from autograder.intake.submission import Submission
from autograder.reports.text import format_points
from autograder.results import Result

PERSON_HEADING = re.compile(f"{ID_HEADING}|{FULL_NAME_HEADING}|{NAME_PART_HEADING}")
HEADER_DESCRIPTION = "a student's name, id or email"
TEST_STUDENT_NAMES = ("studenttest", "teststudent")


@dataclass(frozen=True)
class FilledGradebook:
    content: bytes  # ready to upload
    missing: list[str]  # people in the gradebook with no submission
    unmatched: list[str]  # submissions that own no row
    notes: list[str]
    lms: str = ""


@dataclass
class _Edits:
    grades: dict[int, float] = field(default_factory=dict)  # by line
    comments: dict[int, dict[int, str]] = field(default_factory=dict)  # by line and column
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the people listed under each


@dataclass(frozen=True)
class Gradebook:
    table: Table  # with the grade column appended, if the file lacks it
    gradebook_format: GradebookFormat
    column: GradeColumn
    assignment_names: Sequence[str]

    def fill_grades(self, rows: Sequence[tuple[Submission, Result]]) -> FilledGradebook:
        lms, students = self.gradebook_format.lms, self.gradebook_format.roster.students
        submissions = [submission for submission, _ in rows]
        edits = _Edits()
        if blocker := self.gradebook_format.find_import_blocker(submissions):
            return FilledGradebook(self._format_content(edits), [], [], [blocker], lms)
        matches = self._match_submissions(submissions)
        owners = assign_lines(matches)
        for line, index in sorted(owners.items()):
            self._fill_line(edits, line, *rows[index], matches[index])
        owning_indexes = set(owners.values())
        for index, match in enumerate(matches):
            if contested := sorted(line for line in match.lines if owners.get(line) != index):
                people = " or ".join(str(students[line]) for line in contested)
                edits.notes["Not filled in, because the match is ambiguous"].append(
                    f"{submissions[index].student} → {people}"
                )
        matched_lines = {line for match in matches for line in match.lines}
        missing = [
            str(student)
            for line, student in students.items()
            if line not in matched_lines and normalize_key(student.name) not in TEST_STUDENT_NAMES
        ]
        unmatched = [submission.student for index, submission in enumerate(submissions) if index not in owning_indexes]
        notes = [f"{note}: {'; '.join(people)}." for note, people in edits.notes.items()]
        notes = [self._describe_column(rows), *self.table.notes, *notes]
        return FilledGradebook(self._format_content(edits), missing, unmatched, notes, lms)

    def _match_submissions(self, submissions: Sequence[Submission]) -> list[Match]:
        matches = self.gradebook_format.match_submissions(submissions)
        names = [s.student for s, match in zip(submissions, matches, strict=True) if not s.lms and not match.lines]
        repositories = self.gradebook_format.roster.match_repositories(names, self.assignment_names)
        return [repositories.get(s.student, match) for s, match in zip(submissions, matches, strict=True)]

    def _fill_line(self, edits: _Edits, line: int, submission: Submission, result: Result, match: Match) -> None:
        student = self.gradebook_format.roster.students[line]
        cell = self.table.rows[line][self.column.index].strip()
        if reason := self.gradebook_format.get_lock_reason(line, cell):
            edits.notes[f"Left as it was, because {reason}"].append(str(student))
        elif result.total is None:
            reason = "a written question has no mark" if result.status == "graded" else result.status
            edits.notes[f"Left as it was, because the total is not known ({reason})"].append(str(student))
        else:
            self._set_grade(edits, line, cell, self._scale_total(result.total, result.max_points))
            cells = self.gradebook_format.format_comment_cells(line, lambda: format_feedback_text(result))
            edits.comments[line] = dict(cells)
        if match.method == "name":
            edits.notes["Matched by name alone"].append(f"{submission.student} → {student}")
        if warning := self.gradebook_format.get_warning(submission, match, line, edits.grades.get(line)):
            edits.notes[warning].append(f"{submission.student} → {student}")

    def _set_grade(self, edits: _Edits, line: int, cell: str, grade: float) -> None:
        student, maximum = self.gradebook_format.roster.students[line], self.column.maximum
        if maximum and grade > maximum and not self.gradebook_format.allows_extra_credit:
            note = f"Lowered to {format_points(maximum)}, because {self.gradebook_format.lms} ignores a higher grade"
            edits.notes[note].append(f"{student} {format_points(grade)}")
            grade = maximum
        if parse_number(cell) != grade:
            edits.grades[line] = grade
            if not self.gradebook_format.is_blank(cell):
                edits.notes["Replaces an earlier grade"].append(f"{student} {cell} → {format_points(grade)}")

    def _scale_total(self, total: float, max_points: float) -> float:
        maximum = self.column.maximum
        if not maximum or not max_points or maximum == max_points:
            return total
        scaled = round(total * maximum / max_points, 2)
        return scaled if total > max_points else min(scaled, maximum)

    def _describe_column(self, rows: Sequence[tuple[Submission, Result]]) -> str:
        maximum, max_points = self.column.maximum, rows[0][1].max_points if rows else None
        scaling = ""
        if maximum == 0:
            scaling = ", not scaled, because it is worth 0 points"
        elif maximum and max_points and maximum != max_points:
            scaling = f", scaled from {format_points(max_points)} points to its {format_points(maximum)}"
        return f"Grades are in the column `{self.table.header[self.column.index].strip()}`{scaling}."

    def _format_content(self, edits: _Edits) -> bytes:
        table = self.table
        separator = table.separator if table.separator and table.separator in self.gradebook_format.separators else ","
        has_decimal_points = any(re.fullmatch(r"\d+\.\d+", cell) for row in table.rows.values() for cell in row)
        decimal_mark = "," if separator == ";" and not has_decimal_points else "."
        roster = self.gradebook_format.roster
        name_columns = {*table.find_columns(f"{FULL_NAME_HEADING}|{NAME_PART_HEADING}"), *roster.name_columns}
        rows = {line: list(row) for line, row in table.rows.items()}
        for line in roster.students:
            for column in name_columns:  # students can often choose their own display name
                rows[line][column] = escape_cell(rows[line][column])
            for column, comment in edits.comments.get(line, {}).items():
                rows[line][column] = comment
        for line, grade in edits.grades.items():
            rows[line][self.column.index] = format_points(grade).replace(".", decimal_mark)
        return format_csv([table.header, *rows.values()], separator).encode("utf-8-sig" if table.has_bom else "utf-8")


def read_gradebook(path: Path, assignment: Assignment, column: str | None = None) -> Gradebook:
    """`column` is the heading to fill, for an assignment that has another name in the gradebook."""
    table = _read_gradebook_table(path)
    gradebook_format = (_find_format(table) or PlainFormat)(table)
    if not gradebook_format.roster.students:
        raise UsageError(f"{path} lists no students.")
    names = (assignment.name, assignment.title)
    grade_column = gradebook_format.find_grade_column(ColumnRequest(names, column))
    if grade_column.index == len(table.header):
        table = table.append_column(column or assignment.name)
    return Gradebook(table, gradebook_format, grade_column, names)


def _find_format(table: Table) -> type[GradebookFormat] | None:
    return next((candidate for candidate in GRADEBOOK_FORMATS if candidate.matches_table(table)), None)


def _read_gradebook_table(path: Path) -> Table:
    try:
        return _trim_rows(read_table(path, lambda keys: any(map(PERSON_HEADING.fullmatch, keys)), HEADER_DESCRIPTION))
    except MissingHeaderError:
        # An export in another language has no known heading, and is recognized by its content.
        table = _trim_rows(read_table(path, lambda keys: sum(map(bool, keys)) >= 4, HEADER_DESCRIPTION))
        if _find_format(table):
            return table
        raise


def _trim_rows(table: Table) -> Table:
    width = len(table.header)
    for line, row in table.rows.items():
        if "".join(row[width:]).strip():
            raise table.make_error(line, "there are more cells than headings. Put quotes around a cell with a comma.")
    return replace(table, rows={line: row[:width] for line, row in table.rows.items()})
