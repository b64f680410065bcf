"""One student's answer to one question, read from the class record, and the digest that identifies it."""

import base64
import mimetypes
import posixpath
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote

from autograder.results import QuestionResult, Result, WrittenResult
from autograder.store.blobs import load_file_digests
from autograder.store.cache import compute_digest
from autograder.store.marks import Marks
from autograder.store.rubrics import Question
from autograder.store.submissions import StoredSubmission
lazy from autograder.submission.excerpts import extract_answer_code, qualify_label
lazy from autograder.submission.saved_cells import MimeBundle, SavedCell, read_saved_cells
lazy from autograder.submission.written import MAX_ANSWER_CHARACTERS, remove_answer_markers

# A student may have answered in such a file, so their answer is never taken to be blank.
DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".jpg", ".jpeg", ".heic")
MAX_LINKED_IMAGES = 20  # in one cell
_CODE_OR_IMAGE = re.compile(r"```|!\[|<img", re.IGNORECASE)
_IMAGE_URL = re.compile(r"""\]\(<([^<>\n]{1,300})>|\]\(([^\s()]{1,300})|src\s*=\s*["']([^"'\n]{1,300})""")


@dataclass(frozen=True, slots=True)
class Answer:
    cells: tuple[SavedCell, ...]
    digest: str  # equal for answers that a marker would see as the same; empty for a blank one
    is_truncated: bool = False


class AnswerReader:
    """Reads one student's answers. It loads a file only if the result does not hold all that an answer shows."""

    def __init__(self, connection: sqlite3.Connection, submission: StoredSubmission, result: Result) -> None:
        self._connection, self._submission, self._result = connection, submission, result

    @cached_property
    def file_digests(self) -> dict[str, str]:
        return load_file_digests(self._connection, self._submission.files_digest)

    def read_answer(self, question: Question) -> Answer:
        if isinstance(question, WrittenResult):
            return self._read_written_answer(question)
        return self._read_code_answer(question)

    def read_file(self, path: str) -> bytes:
        """Return the content of a submitted file, or nothing if there is no such file."""
        query = "SELECT content FROM blobs WHERE digest = ?"
        row = self._connection.execute(query, [self.file_digests.get(path)]).fetchone()
        return row[0] if row else b""

    def read_cells(self, path: str, cell_numbers: Sequence[int] | None = None) -> list[SavedCell]:
        """Return cells of the Jupyter notebook at `path`, with the submitted images that they link to."""
        cells = read_saved_cells(self.read_file(path))
        if cell_numbers is not None:
            cells = [cells[number - 1] for number in cell_numbers if 0 < number <= len(cells)]
        return [self._add_linked_images(cell, path) for cell in cells]

    def _read_written_answer(self, question: WrittenResult) -> Answer:
        path, text = question.file or self._result.file, question.answer
        if not text.strip():
            has_documents = any(name.lower().endswith(DOCUMENT_SUFFIXES) for name in self.file_digests)
            is_blank = self._has_graded_files() and not has_documents
            return Answer((), "" if is_blank else self._compute_unique_digest())
        is_truncated = len(text) >= MAX_ANSWER_CHARACTERS
        if question.cell_numbers and (is_truncated or _CODE_OR_IMAGE.search(text)):
            saved = self.read_cells(path, question.cell_numbers)
            if cells := [replace(cell, source=remove_answer_markers(cell.source, question.id)) for cell in saved]:
                return Answer(tuple(cells), _compute_cells_digest(cells))
        cell = self._add_linked_images(SavedCell("markdown", text), path)
        return Answer(
            (cell,), self._compute_unique_digest() if is_truncated else _compute_cells_digest([cell]), is_truncated
        )

    def _read_code_answer(self, question: QuestionResult) -> Answer:
        result = self._result
        saved = self.read_cells(question.file or result.file, question.cell_numbers) if question.cell_numbers else []
        cells = [replace(cell, label=qualify_label(cell.label, question)) for cell in saved]
        cells = cells or [
            SavedCell("code", e.text, e.label, e.first_line) for e in extract_answer_code(result, question)
        ]
        if not cells or not self._has_graded_files():
            own_code = (SavedCell("code", part.text, part.label) for part in result.code if not part.is_handout)
            return Answer(tuple(own_code), self._compute_unique_digest())
        # The code may call the student's other modules.
        modules = [digest for path, digest in self.file_digests.items() if path.endswith(".py") and path != result.file]
        return Answer(tuple(cells), _compute_cells_digest(cells, sorted(modules)))

    def _add_linked_images(self, cell: SavedCell, path: str) -> SavedCell:
        if cell.cell_type != "markdown":
            return cell
        images: dict[str, MimeBundle] = {}
        for url in dict.fromkeys(unquote("".join(groups)) for groups in _IMAGE_URL.findall(cell.source)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), url))
            media_type = mimetypes.guess_file_type(target)[0] or ""
            if media_type.startswith("image/") and target in self.file_digests and len(images) < MAX_LINKED_IMAGES:
                content = self.read_file(target)
                is_text = media_type == "image/svg+xml"  # as in a notebook
                images[url] = {media_type: (content if is_text else base64.b64encode(content)).decode(errors="replace")}
        return replace(cell, images=cell.images | images)

    def _has_graded_files(self) -> bool:
        return self._result.status == "graded" and bool(self._submission.files_digest)

    def _compute_unique_digest(self) -> str:
        """For an answer that cannot be shown whole: no other student shares it, and it changes with any file."""
        return compute_digest(self._submission.student, self._submission.files_digest)


def flag_stale_marks(
    connection: sqlite3.Connection, submission: StoredSubmission, result: Result, marks: Marks
) -> Result:
    """Set `has_stale_mark` on each question whose answer is not the one that was marked."""
    reader = AnswerReader(connection, submission, result)

    def flag_question[Q: (QuestionResult, WrittenResult)](question: Q) -> Q:
        mark = marks.get((submission.student, question.id))
        if mark is None or mark.files_digest in ("", submission.files_digest):
            return question
        return replace(question, has_stale_mark=reader.read_answer(question).digest != mark.answer_digest)

    if not marks:
        return result
    questions = tuple(flag_question(question) for question in result.questions)
    return replace(result, questions=questions, written=tuple(flag_question(written) for written in result.written))


def _compute_cells_digest(cells: Sequence[SavedCell], *other_parts: object) -> str:
    """Trailing spaces, cell numbers and the division into cells do not count."""
    lines = [line.rstrip() for cell in cells for line in cell.source.split("\n") if line.strip()]
    media = [(cell.outputs, cell.images) for cell in cells if cell.outputs or cell.images]
    return compute_digest(lines, media, *other_parts)
