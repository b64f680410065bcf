"""Students imported from an output directory of release 0.1.

Their files are not in the record, so they cannot be regraded. They keep their old scores until their work is given
to `grade` again.
"""

import re
from dataclasses import dataclass, field, replace

from autograder.results import QuestionResult, Result, WrittenResult
from autograder.store.changes import Scores
from autograder.store.exports import ExportWriter
from autograder.store.legacy_reader import LegacyQuestion, LegacyStudent, read_marks_path, read_students
from autograder.store.marks import Mark, save_marks
from autograder.store.record import ClassRecord, StoredAssignment
from autograder.store.submissions import StoredSubmission

NOT_REGRADED = "This result was imported from an earlier run, and has not been graded with the current checks."
REFERENCE_CHECK_TITLE = "It is right on inputs that you have not seen."  # release 0.1's default, which has changed


@dataclass(frozen=True)
class LegacyClass:
    title: str = ""
    students: dict[str, LegacyStudent] = field(default_factory=dict)

    def list_submissions(self, record: ClassRecord) -> list[StoredSubmission]:
        return [
            StoredSubmission(student, work.name, lms_id=_parse_lms_id(work), database_path=record.path)
            for student, work in self.students.items()
        ]

    def collect_scores(self) -> dict[str, Scores]:
        return {
            student: {name: question.score for name, question in work.questions.items() if question.max_points != 0}
            for student, work in self.students.items()
        }

    def build_result(self, student: str, ungraded: Result) -> Result:
        """Fill `ungraded`, which lists the current questions and checks, with the student's old result."""
        work = self.students[student]
        questions = tuple(_fill_question(q, work.questions.get(q.id, LegacyQuestion())) for q in ungraded.questions)
        written = tuple(_fill_written(w, work.questions.get(w.id, LegacyQuestion())) for w in ungraded.written)
        if work.status != "graded":
            return Result(work.status, questions, written, work.message, file=work.file, code=tuple(work.code))
        notes = (*work.message.splitlines(), NOT_REGRADED)
        return Result("graded", questions, written, notes=notes, file=work.file, code=tuple(work.code))


def load_legacy_class(record: ClassRecord) -> LegacyClass:
    """Return the imported students, importing the directory's files first if the record is new."""
    if legacy := record.load_property("legacy_class", LegacyClass):
        return legacy
    if record.load_property("assignment", StoredAssignment) or not (students := read_students(record.directory)):
        return LegacyClass()
    # Release 0.1 let a second assignment overwrite the first, so unlisted students may belong to another.
    title = max(students, key=lambda work: (bool(work.title), work.is_listed)).title
    legacy = LegacyClass(title, {work.student: work for work in students if work.title in (title, "")})
    marks_path = read_marks_path(record.directory)
    with record.begin_transaction():
        record.save_property("legacy_class", legacy)
        record.save_property("marks_files", [[marks_path]] if marks_path else None)
        for work in legacy.students.values():
            save_marks(record.connection, _recover_marks(work, marks_path if work.is_listed else ""))
        if (record.directory / "gradebook.csv").is_file():
            writer = ExportWriter(record)
            writer.register_file("gradebook.csv", source_digest="", digest="")
            writer.commit()
    return legacy


def save_legacy_class(record: ClassRecord, legacy: LegacyClass, submissions: list[StoredSubmission]) -> None:
    """Keep the imported results of only those `submissions` that still have no files."""
    students = {s.student: legacy.students[s.student] for s in submissions if not s.files_digest}
    record.save_property("legacy_class", replace(legacy, students=students) if students else None)


def _recover_marks(work: LegacyStudent, source: str) -> list[Mark]:
    """The marks file may have been moved or deleted since."""
    marks = [Mark(work.student, name, q.override, q.comment, source) for name, q in work.questions.items()]
    return [mark for mark in marks if not mark.is_blank]


def _fill_question(question: QuestionResult, old: LegacyQuestion) -> QuestionResult:
    """If the checks have changed, only the score carries over, and only if the question's points have not."""
    if len(question.checks) == len(old.checks) and all(
        title in (check.title, REFERENCE_CHECK_TITLE)
        for check, (title, _, _) in zip(question.checks, old.checks, strict=True)
    ):
        checks = (
            replace(check, outcome=outcome, message=message)
            for check, (_, outcome, message) in zip(question.checks, old.checks, strict=True)
        )
        return replace(question, checks=tuple(checks))
    is_comparable = old.override is None and old.max_points in (None, question.max_points)
    return replace(question, override=old.score) if is_comparable else question


def _fill_written(written: WrittenResult, old: LegacyQuestion) -> WrittenResult:
    """Its mark was imported with the others, unless only grades.csv had it."""
    return replace(written, answer=old.answer, override=old.score if old.max_points is None else None)


def _parse_lms_id(work: LegacyStudent) -> str:
    """Canvas, Moodle and Brightspace students were named NAME_ID."""
    match = re.fullmatch(rf"{re.escape(work.name)}_(\d+)", work.student)
    return match[1] if match else ""
