"""Exporting the class record to the files of its output directory. It needs nothing but the record."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import msgspec

from autograder.analysis.failures import group_class_failures
from autograder.analysis.pairs import SimilarPair, update_similar_pairs
from autograder.gradebook.grades import format_changes_csv, format_grades_csv
from autograder.intake.submission import Submission
from autograder.reports.gradescope import build_results_json
from autograder.reports.terminal import format_list
from autograder.results import QuestionResult, Result
from autograder.store.blobs import load_files
from autograder.store.cache import compute_digest, compute_framework_digest
from autograder.store.changes import load_changes
from autograder.store.exports import ExportWriter
from autograder.store.marks import load_marks
from autograder.store.record import ClassRecord, StoredGradebook
from autograder.store.submissions import StoredSubmission

# An export with nothing to render loads no templates.
lazy from autograder.gradebook.analysis_tables import format_groups_csv, format_similarity_csv
lazy from autograder.gradebook.gradebook import Gradebook, read_gradebook
lazy from autograder.gradebook.uploads import build_feedback_uploads
lazy from autograder.reports.pages import render_feedback_page, render_report_page
lazy from autograder.reports.summary import ReportRow

GRADEBOOK_EXPORTS = ("gradebook.csv", "canvas-feedback.zip", "moodle-feedback.zip")

type Rows = list[tuple[StoredSubmission, Result]]


@dataclass(frozen=True)
class ExportOutcome:
    rows: Rows  # the final results, without their code
    notes: list[str]  # paragraphs for the terminal


def export_class(record: ClassRecord, gradebook: Gradebook | None = None) -> ExportOutcome:
    """Bring every export up to date. Only the files whose data has changed are rendered.

    `gradebook` is the recorded gradebook, if the caller has already parsed it.
    """
    with record.hold_lock("export"):
        writer = ExportWriter(record)
        try:
            return _ClassExporter(record, writer).export_all(gradebook)
        finally:
            writer.commit()


def _get_student_export_names(submission: Submission) -> tuple[str, str]:
    return f"feedback/{submission.file_stem}.html", f"results/{submission.file_stem}.json"


class _ClassExporter:
    def __init__(self, record: ClassRecord, writer: ExportWriter) -> None:
        self._record, self._writer = record, writer
        self._assignment = record.load_stored_assignment()
        self._template_digest = compute_digest(
            compute_framework_digest(), self._assignment.title, self._assignment.hidden_visibility
        )

    def export_all(self, gradebook: Gradebook | None) -> ExportOutcome:
        rows, class_digest = self._export_students()
        writer = self._writer
        writer.write_file("grades.csv", lambda: format_grades_csv(rows), class_digest)
        writer.write_content("changes.csv", format_changes_csv(load_changes(self._record)))
        self._export_analyses(rows, class_digest)
        gradebook = gradebook or self._load_gradebook()
        notes, names = self._export_gradebook(gradebook, rows) if gradebook else ([], [])
        notes += self._rename_outdated_files(names)
        if writer.backups:
            heading = f"Moved to {writer.backup_directory}, because they were edited or were not exports of this record"
            notes.append(format_list(heading, sorted(writer.backups, key=lambda name: "/" in name)))
        return ExportOutcome(rows, notes)

    def _export_students(self) -> tuple[Rows, str]:
        """Return the rows for the class's files, and a digest of their data."""
        submissions, marks = self._record.list_submissions(), load_marks(self._record.connection)
        # Deleting comes first, since an old and a new name may be one file on a file system that ignores case.
        names = {name for submission in submissions for name in _get_student_export_names(submission)}
        for directory in ("feedback", "results"):
            self._writer.delete_other_files(directory, names)
        rows: Rows = []
        digests: list[str] = []
        # Many students have the same result on a question, so sharing them keeps memory almost constant.
        shared: dict[QuestionResult, QuestionResult] = {}
        for submission in submissions:
            result = self._record.load_final_result(submission, marks)
            identity = submission.student, submission.name, submission.file_stem
            digests.append(compute_digest(self._template_digest, identity, msgspec.json.encode(result)))
            self._export_student(submission, result, digests[-1])
            questions = tuple(shared.setdefault(question, question) for question in result.questions)
            rows.append((submission, replace(result, code=(), questions=questions)))
        return rows, compute_digest(digests)

    def _export_student(self, submission: StoredSubmission, result: Result, source_digest: str) -> None:
        def render_page() -> str:
            return render_feedback_page(self._assignment.title, submission.student, submission.name, result)

        def render_json() -> bytes:
            results = build_results_json(result, self._assignment.hidden_visibility)
            return msgspec.json.format(msgspec.json.encode(results))

        page_name, json_name = _get_student_export_names(submission)
        self._writer.write_file(page_name, render_page, source_digest)
        self._writer.write_file(json_name, render_json, source_digest)

    def _export_analyses(self, rows: Rows, class_digest: str) -> None:
        def format_groups() -> str:
            groups = group_class_failures((submission.student, result) for submission, result in rows)
            return format_groups_csv(chain.from_iterable(groups.values()))

        pairs = update_similar_pairs(self._record, self._template_digest)
        source_digest = compute_digest(class_digest, pairs)
        self._writer.write_file("groups.csv", format_groups, class_digest)
        self._writer.write_file("similarity.csv", lambda: format_similarity_csv(pairs), source_digest)
        self._writer.write_file("report.html", lambda: self._render_report(rows, pairs), source_digest)

    def _render_report(self, rows: Rows, pairs: Sequence[SimilarPair]) -> str:
        report_rows = [ReportRow(s.student, s.name, s.file_stem, result) for s, result in rows]
        return render_report_page(self._assignment.title, report_rows, pairs, self._record.load_result)

    def _load_gradebook(self) -> Gradebook | None:
        stored = self._record.load_property("gradebook", StoredGradebook)
        if stored is None:
            return None
        [(name, content)] = load_files(self._record.connection, stored.files_digest).items()
        with tempfile.TemporaryDirectory(dir=self._record.cache_directory) as directory:
            Path(directory, name).write_bytes(content)
            return read_gradebook(Path(directory, name), self._record.load_assignment(), stored.column)

    def _export_gradebook(self, gradebook: Gradebook, rows: Rows) -> tuple[list[str], Sequence[str]]:
        """Return the notes, and the names of the files written."""
        filled = gradebook.fill_grades(rows)
        uploads = build_feedback_uploads(rows, filled, self._read_feedback_page)
        files = {"gradebook.csv": filled.content} | uploads.files
        for name, content in files.items():
            self._writer.write_content(name, content)
        notes = [
            format_list("Did not submit", filled.missing),
            format_list("Match no one in the gradebook", filled.unmatched),
            format_list("Notes on gradebook.csv", filled.notes),
            format_list("Feedback to upload", [*uploads.files, *uploads.notes]),
        ]
        return notes, list(files)

    def _read_feedback_page(self, submission: Submission) -> bytes:
        page_name, _ = _get_student_export_names(submission)
        return (self._record.directory / page_name).read_bytes()

    def _rename_outdated_files(self, current_names: Collection[str]) -> list[str]:
        """A file for the LMS that no longer follows the record must not be uploaded by mistake."""
        notes = []
        for name in GRADEBOOK_EXPORTS:
            if name not in current_names and self._writer.is_exported(name):
                new_name = name.replace(".", "-outdated.")
                self._writer.rename_file(name, new_name)
                notes.append(f"The earlier {name} is now {new_name}. Give --gradebook for a new one.")
        return notes
