"""The pre-filled sheet for marking offline, and merging it back into the class record.

Each line's `version` cell records what the line held when it was exported. That makes the import a three-way merge:
it can tell a line that was edited from one that is merely out of date.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from autograder.errors import UsageError
from autograder.gradebook.marks import read_marks
from autograder.gradebook.marks_sheet import HEADINGS, SPECIAL_QUESTIONS, MarkRow, find_question, read_marks_sheet
from autograder.gradebook.person_index import StudentResolver
from autograder.gradebook.table import read_table
from autograder.gradebook.text import escape_cell, format_csv
from autograder.reports.text import format_points
from autograder.store.answers import AnswerReader
from autograder.store.cache import compute_digest
from autograder.store.history import save_edit, save_edited_marks
from autograder.store.marks import ALL_STUDENTS, Mark, MarkKey, load_marks
from autograder.store.record import ClassRecord
from autograder.store.rubrics import EMPTY_RUBRIC, apply_max_points, load_rubrics

COLUMNS = ("student", "question", "version", "answer", "rubric", "max_points", "points", "comment")
MAX_CELL_CHARACTERS = 30_000  # Excel's limit is 32,767
DIGEST_LENGTH = 8
_VERSION = re.compile(r"v(\d{1,15})_([\d.e+-]*)_(\w*)_(\w*)")
_ESCAPE = re.compile(r"(^|;)'(?=[\s\"]*[=+\-@])", re.MULTILINE)


class LineVersion(NamedTuple):
    revision: int = 0  # of the mark; 0 if there was none
    points: str = ""
    comment_digest: str = ""
    answer_digest: str | None = None  # None in a sheet that was not exported from the record

    @classmethod
    def from_row(cls, row: MarkRow) -> Self:
        columns = row.table.find_columns("version")
        if not (text := row.table.rows[row.line][columns[0]].strip() if columns else ""):
            return cls()
        if not (match := _VERSION.fullmatch(text)):
            raise row.make_error(f"`{text}` is not a `version` that the marking app wrote. Do not edit that column.")
        has_comments = row.table.find_columns(HEADINGS["comment"])  # deleting the column edits no comment
        return cls(int(match[1]), match[2], match[3] if has_comments else "", match[4])

    def format(self) -> str:
        return f"v{self.revision}_{self.points}_{self.comment_digest}_{self.answer_digest}"


class SheetConflict(NamedTuple):
    offline: Mark  # not saved
    current: Mark | None


@dataclass
class SheetOutcome:
    saved: list[Mark] = field(default_factory=list)
    conflicts: list[SheetConflict] = field(default_factory=list)
    notes: tuple[str, ...] = ()


def export_sheet(record: ClassRecord, question_ids: Collection[str]) -> str:
    """Return a CSV with a line for each of these questions and each student, question by question."""
    marks, rubrics = load_marks(record.connection), load_rubrics(record.connection)
    lines: dict[str, list[list[str]]] = {question_id: [] for question_id in question_ids}
    for submission in record.list_submissions():
        result = apply_max_points(record.load_result(submission.student), rubrics)
        reader = AnswerReader(record.connection, submission, result)
        for question in result.all_questions:
            if question.id not in lines:
                continue
            rubric = rubrics.get(question.id, EMPTY_RUBRIC)
            mark = marks.get((submission.student, question.id)) or Mark(submission.student, question.id)
            answer = reader.read_answer(question)
            points, comment = format_points(mark.compute_points(question, rubric)), _escape_lines(mark.comment)
            if comment.isdigit():  # it would be read back as the decimals of a number that was split at its comma
                comment += "."
            version = LineVersion(
                mark.revision, points, _compute_comment_digest(comment), answer.digest[:DIGEST_LENGTH]
            )
            text = "\n\n".join(cell.source for cell in answer.cells) or (answer.digest and "(see the submitted files)")
            items = "\n".join(item.format() for item in rubric.select_items(mark.item_ids))
            cells = [*mark.key, version.format(), text[:MAX_CELL_CHARACTERS], items, format_points(question.max_points)]
            lines[question.id].append([*map(_escape_lines, cells), points, comment])
    # Excel needs the byte order mark to read UTF-8.
    return "\ufeff" + format_csv([COLUMNS, *(line for group in lines.values() for line in group)])


def is_exported_sheet(path: Path) -> bool:
    try:
        table = read_table(path, lambda keys: {"question", "version"} <= set(keys), "a `version` column")
    except UsageError:  # any error is reported when the file is read as a marks file
        return False
    columns = table.find_columns("version")
    return any(_VERSION.fullmatch(row[column].strip()) for row in table.rows.values() for column in columns)


def import_sheet(record: ClassRecord, path: Path, author: str) -> SheetOutcome:
    """Save the edited lines as one edit, except those whose mark has also changed in the record.

    The caller holds a transaction. Raises UsageError, before saving anything, if any line is invalid.
    """
    marks = load_marks(record.connection)
    outcome = SheetOutcome()
    for line, version in _read_edited_lines(record, path, outcome):
        current = marks.get(line.key)
        mark = _merge_line(record, replace(line, author=author), version, current)
        if mark.value == (current or Mark(*line.key)).value:
            continue
        if version.revision == (current.revision if current else 0):
            outcome.saved.append(mark)
        else:
            outcome.conflicts.append(SheetConflict(line, current))
    if outcome.saved:
        description = f"imported a sheet, which changed {len(outcome.saved)} of the marks"
        save_edited_marks(record.connection, save_edit(record.connection, author, description), outcome.saved)
    return outcome


def _read_edited_lines(record: ClassRecord, path: Path, outcome: SheetOutcome) -> Iterator[tuple[Mark, LineVersion]]:
    submissions = record.list_submissions()
    sample = apply_max_points(record.load_result(submissions[0].student), load_rubrics(record.connection))
    max_points = {question.id: question.max_points for question in sample.all_questions}
    sheet = read_marks([path], submissions, record.load_assignment(), max_points)
    if sheet.adjustments or sheet.extensions or any(line.student == ALL_STUDENTS for line in sheet.question_marks):
        raise UsageError("Adjustments, extensions and marks for the whole class go in their own file for --marks.")
    outcome.notes = sheet.notes
    resolver = StudentResolver(submissions)
    versions: dict[MarkKey, LineVersion] = {}
    for row in read_marks_sheet(path, [*max_points, *SPECIAL_QUESTIONS])[0]:
        if question_id := find_question(row.question, list(max_points)):
            key = resolver.resolve_student(row.table, row.line, row.student), question_id
            versions.setdefault(key, LineVersion.from_row(row))
    for line in sheet.question_marks:
        version = versions[line.student, line.question]
        if (format_points(line.points), _compute_comment_digest(line.comment)) != version[1:3]:
            yield Mark(line.student, line.question, line.points, line.comment), version


def _merge_line(record: ClassRecord, line: Mark, version: LineVersion, current: Mark | None) -> Mark:
    """Take from `line` only the cells that were edited, so that a new comment does not detach a rubric's score."""
    mark = replace(line, comment=_ESCAPE.sub(r"\1", line.comment))
    if current:
        has_same_points = format_points(line.points) == version.points
        has_same_comment = _compute_comment_digest(line.comment) == version.comment_digest
        mark = replace(
            mark,
            points=current.points if has_same_points else line.points,
            item_ids=current.item_ids if has_same_points or line.points is not None else (),
            comment=current.comment if has_same_comment else mark.comment,
        )
    submission, result = record.load_submission(line.student), record.load_result(line.student)
    question = next(question for question in result.all_questions if question.id == line.question)
    digest = AnswerReader(record.connection, submission, result).read_answer(question).digest
    if version.answer_digest in (None, digest[:DIGEST_LENGTH]):
        return replace(mark, files_digest=submission.files_digest, answer_digest=digest)
    # It was given to an earlier answer. Neither digest matches the record's, so the mark is flagged.
    return replace(mark, files_digest="superseded", answer_digest=version.answer_digest or "")


def _escape_lines(text: str) -> str:
    return "\n".join(map(escape_cell, text.split("\n")))


def _compute_comment_digest(comment: str) -> str:
    words = _ESCAPE.sub(r"\1", comment).split()
    return compute_digest(words)[:DIGEST_LENGTH] if words else ""
