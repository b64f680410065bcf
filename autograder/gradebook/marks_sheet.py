"""Parses a marks sheet, which has either one row for each mark or one column for each question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from autograder.assignment.settings import suggest_name
from autograder.errors import UsageError
from autograder.gradebook.grades import QUESTION_SUFFIX
from autograder.gradebook.table import Table, read_table
from autograder.gradebook.text import normalize_key, parse_number

ADJUSTMENT, BONUS, EXTENSION = "adjustment", "bonus", "extension"
SPECIAL_QUESTIONS = (ADJUSTMENT, BONUS, EXTENSION)

# Patterns of normalized headings.
HEADINGS = {
    "student": "students?|studentid",
    "question": "questions?|questionid",
    "points": "points?|scores?|marks?",
    "comment": "comments?|feedback",
}
STUDENT_FALLBACKS = ("s?id|login|username|email(address)?", "(student|full)?name")
IGNORED_HEADINGS = "|".join(
    [
        *STUDENT_FALLBACKS,
        "(first|last)name|section|group|marker|status|possible|message|late|dayslate|latedays|latepenalty|submitted(at)?",
    ]
)
COMMENT_HEADING = re.compile(r"(.+?)[\W_]*(?:comments?|feedback)\W*|(?:comments?|feedback)[\W_]+(?:on )?(.+)", re.I)
MAX_POINTS_SUFFIX = re.compile(r"\s*(?:[(\[][^()\[\]]*\d[^()\[\]]*[)\]]|/\s*[\d.,]+)\s*$")  # as in `rmse (2 pts)`
SPLIT_CELL = "a cell seems to be split at a comma. Put it in quotes, or write 1.5 for 1,5."


@dataclass(frozen=True)
class MarkRow:
    """One mark as written in the sheet. `student` and `question` are not yet validated."""

    table: Table
    line: int
    student: str
    question: str
    points: float | None
    comment: str = ""

    def make_error(self, message: str) -> UsageError:
        return self.table.make_error(self.line, message)

    def describe_location(self, reference: MarkRow) -> str:
        return f"line {self.line}" if self.table is reference.table else f"line {self.line} of {self.table.path}"


def read_marks_sheet(path: Path, questions: Sequence[str]) -> tuple[list[MarkRow], list[str]]:
    """Return the sheet's marks, and notes on how it was read."""
    question_keys = "|".join(re.escape(normalize_key(question)) for question in questions)
    student_pattern = "|".join([HEADINGS["student"], *STUDENT_FALLBACKS])
    mark_pattern = rf"{HEADINGS['question']}|(?:{question_keys})(?:(?:max|outof)?\d+\w*|comments?|feedback|question)?"

    def is_header(keys: list[str]) -> bool:
        return all(any(re.fullmatch(pattern, key) for key in keys) for pattern in (student_pattern, mark_pattern))

    description = "the columns student, question, points and comment, or student and one column for each question"
    table = read_table(path, is_header, description)
    student_column = _find_student_column(table)
    if table.find_columns(HEADINGS["question"]):
        return list(_read_long_format(table, student_column)), list(table.notes)
    notes = list(table.notes)
    if table.find_columns("total") and (table.find_columns("totalquestion") or not find_question("total", questions)):
        notes.append(f"The `total` column of {path} is not read. To change a total, add an `adjustment` column.")
    return list(_read_wide_format(table, student_column, questions)), notes


def find_question(text: str, questions: Sequence[str]) -> str | None:
    if text in questions:
        return text
    matches = [question for question in questions if normalize_key(question) == normalize_key(text)]
    return matches[0] if len(matches) == 1 else None


def _find_student_column(table: Table) -> int:
    if table.find_columns(HEADINGS["student"]):
        return _find_single_column(table, "student")
    fallbacks = [column for pattern in STUDENT_FALLBACKS for column in table.find_columns(pattern)]
    return fallbacks[0] if fallbacks else _find_single_column(table, "student")


def _find_single_column(table: Table, name: str) -> int:
    columns = table.find_columns(HEADINGS[name])
    if len(columns) != 1:
        raise table.make_error(table.header_line, f"there must be exactly one `{name}` column.")
    return columns[0]


def _read_long_format(table: Table, student_column: int) -> Iterator[MarkRow]:
    question_column, points_column = (_find_single_column(table, name) for name in ("question", "points"))
    comment_column = _find_single_column(table, "comment") if table.find_columns(HEADINGS["comment"]) else None
    for line, row in table.rows.items():
        student, question = row[student_column].strip(), row[question_column].strip()
        points = table.get_number(line, points_column)
        yield MarkRow(table, line, student, question, points, _read_comment(table, line, comment_column))


def _read_comment(table: Table, line: int, column: int | None) -> str:
    """A comment with unquoted commas overflows the last column. So does `1,5`, which must not be read as 1."""
    row = table.rows[line]
    last_column = max(index for index, heading in enumerate(table.header) if heading.strip())
    is_last = column == last_column and bool(table.separator)
    cells = [] if column is None else row[column : None if is_last else column + 1]
    has_overflow = not is_last and "".join(row[len(table.header) :]).strip()
    if has_overflow or (table.separator == "," and cells and cells[0].isdigit()):
        raise table.make_error(line, SPLIT_CELL)
    while cells and not cells[-1].strip():
        cells.pop()
    return _normalize_comment(table.separator.join(cells))


def _normalize_comment(text: str) -> str:
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def _read_wide_format(table: Table, student_column: int, questions: Sequence[str]) -> Iterator[MarkRow]:
    points_columns, comment_columns = _classify_columns(table, student_column, questions)
    last_column = max(index for index, heading in enumerate(table.header) if heading.strip())
    min_width = min(map(len, table.rows.values()), default=0)
    for line, row in table.rows.items():
        is_shifted = table.separator == "," and len(row) > min_width and any(map(_are_integers, pairwise(row[1:])))
        if is_shifted or "".join(row[last_column + 1 :]).strip():
            raise table.make_error(line, SPLIT_CELL if table.separator else "a cell has no heading.")
        for question in points_columns | comment_columns:
            points = table.get_number(line, points_columns[question]) if question in points_columns else None
            comment = _normalize_comment(row[comment_columns[question]]) if question in comment_columns else ""
            if table.separator == "," and comment.isdigit():
                raise table.make_error(line, SPLIT_CELL)
            if points is not None or comment:
                yield MarkRow(table, line, row[student_column].strip(), question, points, comment)


def _are_integers(cells: Sequence[str]) -> bool:
    return all(cell.isdigit() for cell in cells)


def _classify_columns(
    table: Table, student_column: int, questions: Sequence[str]
) -> tuple[dict[str, int], dict[str, int]]:
    """Return the points columns and the comment columns, each by question."""
    points_columns: dict[str, int] = {}
    comment_columns: dict[str, int] = {}
    bare_comment_columns = table.find_columns(HEADINGS["comment"])
    for index, heading in enumerate(table.header):
        if table.find_columns(re.escape(normalize_key(heading + QUESTION_SUFFIX))):
            continue  # a fixed column of grades.csv, next to a question of the same name
        question, is_comment = _parse_heading(heading.strip().removesuffix(QUESTION_SUFFIX), questions)
        if not question and index in bare_comment_columns:
            # Each of several is on the question to its left. A single one is on the whole submission.
            is_general = len(bare_comment_columns) == 1 and len(points_columns) != 1
            question = ADJUSTMENT if is_general else next(reversed(points_columns), None)
        columns = comment_columns if is_comment else points_columns
        if question in columns:
            raise table.make_error(table.header_line, f"there is more than one `{heading.strip()}` column.")
        if question:
            columns[question] = index
        elif index != student_column and not _is_ignorable(table, index):
            advice = suggest_name(heading.strip(), list(questions))
            raise table.make_error(
                table.header_line, f"column {index + 1}, `{heading.strip()}`, is not a question. {advice}"
            )
    return points_columns, comment_columns


def _parse_heading(heading: str, questions: Sequence[str]) -> tuple[str | None, bool]:
    """Return the column's question, and whether it holds comments."""
    if question := find_question(heading, questions) or find_question(MAX_POINTS_SUFFIX.sub("", heading), questions):
        return question, False
    match = COMMENT_HEADING.fullmatch(heading)
    return (find_question(match[1] or match[2], questions) if match else None), True


def _is_ignorable(table: Table, column: int) -> bool:
    """Whether skipping the column cannot lose a mark or a comment."""
    key = normalize_key(table.header[column])
    if re.fullmatch(f"{IGNORED_HEADINGS}|total", key):
        return True
    cells = [cell for row in table.rows.values() if (cell := row[column].strip())]
    if not key and column == 0:  # pandas writes its index here
        return True
    return not cells or not (re.search(HEADINGS["comment"], key) or any(parse_number(c) is not None for c in cells))
