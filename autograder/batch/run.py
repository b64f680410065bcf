"""The `grade` command: merge submissions into the class, grade what has changed, commit, and export."""

import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from autograder.batch.job import GradingJob, JobOutcome
from autograder.batch.marks_files import MarksImport
from autograder.batch.merge import MergedClass, merge_submissions
from autograder.batch.output import export_class
from autograder.batch.scoring import ClassScorer
from autograder.errors import UsageError
from autograder.files import PARTIAL_SUFFIX
from autograder.grading.late_policy import LatePolicy
from autograder.intake.discovery import find_submissions
from autograder.intake.downloads import canvas
from autograder.intake.work_detector import WorkDetector
from autograder.reports.terminal import format_changes, format_class_summary, format_list
from autograder.results import Result
from autograder.sandbox.launcher import choose_confinement
from autograder.store.blobs import save_files
from autograder.store.changes import Scores, collect_scores, load_changes, mark_changes_reported, save_changes
from autograder.store.exports import back_up_submissions
from autograder.store.legacy import LegacyClass, load_legacy_class, save_legacy_class
from autograder.store.legacy_reader import read_marks_path
from autograder.store.marks import load_marks
from autograder.store.record import RECORD_FILE, ClassRecord, StoredAssignment, StoredGradebook
from autograder.store.submissions import StoredSubmission
lazy from autograder.gradebook.gradebook import read_gradebook

CLASS_EXPORTS = ("grades.csv", "gradebook.csv", "changes.csv")


def grade_class(job: GradingJob) -> JobOutcome:
    _validate_job(job)
    if not job.scheduler:
        choose_confinement(job.unconfined)  # if the machine cannot confine, stop before the output directory is created
    directory = job.output_directory
    gradebook = read_gradebook(job.gradebook_path, job.assignment, job.column) if job.gradebook_path else None
    skipped_paths = [directory, *job.sheet_paths, *_list_remembered_marks_files(directory)]
    incoming = find_submissions(job.submission_paths, job.assignment, skipped_paths) if job.submission_paths else []

    def report_waiting() -> None:
        print(f"Waiting for another `autograder grade` on {directory} to finish.", file=sys.stderr)

    with ClassRecord(directory, create=True) as record, record.hold_lock("grade", report_waiting):
        legacy = load_legacy_class(record)
        _check_assignment_name(job, record, legacy)
        recorded = record.list_submissions() or legacy.list_submissions(record)
        if not (incoming or recorded):
            raise _build_no_class_error(job)
        merged = merge_submissions(record, recorded, incoming, prune=job.prune)
        _check_replaced_students(job, merged)
        update = _ClassUpdate(job, record, merged, legacy)
        update.grade_submissions()
        backup_note = _back_up_discarded_work(record, recorded, merged)
        with record.hold_lock("export"), record.begin_transaction():
            update.commit_class()
            _delete_partial_files(directory)
        exported = export_class(record, gradebook)
        update.scorer.cache.delete_other_graders()
        results = [(submission.student, result) for submission, result in exported.rows]
        paragraphs = [
            format_class_summary(results, [submission.student for submission in incoming]),
            *update.format_summary(),
            backup_note,
            format_changes(load_changes(record), dict(results)),
            *exported.notes,
        ]
        mark_changes_reported(record)
    has_grader_errors = any(result.status == "grader error" for _, result in results)
    return JobOutcome("\n\n".join(filter(None, paragraphs)), has_grader_errors)


class _ClassUpdate:
    """The new state of the class. Until `commit_class`, the record shows the old state."""

    def __init__(self, job: GradingJob, record: ClassRecord, merged: MergedClass, legacy: LegacyClass) -> None:
        self._job, self._record, self._merged, self._legacy = job, record, merged, legacy
        self._previous_assignment = record.load_property("assignment", StoredAssignment)
        assignment = job.assignment
        self._assignment = StoredAssignment(
            name=assignment.name,
            files_digest=save_files(record.connection, assignment.read_grading_files()),
            directory=ascii(str(assignment.public_directory)),
            title=assignment.title,
            hidden_visibility=assignment.settings.gradescope.hidden_visibility,
            late_policy=LatePolicy.from_settings(assignment.settings),
        )
        for submission in merged.submissions:  # a missing time zone is reported before anyone is graded
            self._assignment.late_policy.assess_lateness(submission.submitted_at)
        self._gradebook = None
        if path := job.gradebook_path:
            self._gradebook = StoredGradebook(save_files(record.connection, {path.name: path.read_bytes()}), job.column)
        self._marks_import = MarksImport(job, record)
        self.scorer = ClassScorer(job, record, merged.submissions, self._assignment.files_digest)

    def grade_submissions(self) -> None:
        with closing(self.scorer.grade_all()) as results:
            # Any result lists the questions, so mistakes in the input are reported before the class is graded.
            sample = next(results)
            self._check_questions(sample)
            self._marks_import.read_files(self._merged.submissions, sample)
            for _ in results:
                pass

    def commit_class(self) -> None:
        record, submissions = self._record, self._merged.submissions
        old_scores = self._collect_class_scores(record.list_submissions()) or self._legacy.collect_scores()
        record.save_property("assignment", self._assignment)
        record.save_property("gradebook", self._gradebook)
        record.delete_submissions(self._merged.removed)
        for submission in submissions:
            result = self.scorer.load_result(submission.student)
            if not submission.files_digest:
                result = self._legacy.build_result(submission.student, result)
            record.save_submission(submission, result)
        save_legacy_class(record, self._legacy, submissions)
        self._marks_import.save_marks(submissions)
        new_scores = self._collect_class_scores(s for s in submissions if s.student in old_scores)
        save_changes(record, old_scores, new_scores)
        record.delete_unused_files()

    def format_summary(self) -> list[str]:
        merged = self._merged
        imported = [submission.student for submission in merged.submissions if not submission.files_digest]
        return [
            format_list("Added to the class", merged.added if len(merged.added) < len(merged.submissions) else []),
            format_list("Earlier work replaced", merged.replaced),
            format_list("Not replaced, because the class has a later attempt", merged.superseded),
            format_list("Removed from the class", merged.removed),
            format_list(
                "Imported from release 0.1 and not regraded; give their submissions again to regrade", imported
            ),
            self._describe_unknown_lateness(),
            *self._marks_import.format_summary(),
        ]

    def _describe_unknown_lateness(self) -> str:
        late = self._job.assignment.settings.late
        if not late.due:
            return "No late penalty was applied, because [late] sets no `due`." if late.penalty_per_day else ""
        # Canvas flags late work itself.
        students = [s.student for s in self._merged.submissions if not s.submitted_at and s.lms != canvas.LMS]
        return format_list("Not checked for lateness, because there is no submission time", students)

    def _collect_class_scores(self, submissions: Iterable[StoredSubmission]) -> dict[str, Scores]:
        marks = load_marks(self._record.connection)
        return {s.student: collect_scores(self._record.load_final_result(s, marks)) for s in submissions}

    def _check_questions(self, sample: Result) -> None:
        """Two courses may each have an assignment of the same name."""
        previous = self._previous_assignment
        if previous is None:
            questions = {name for scores in self._legacy.collect_scores().values() for name in scores}
        elif previous.directory != self._assignment.directory:
            questions = set(self._record.load_result(self._record.list_submissions()[0].student).scores)
        else:
            return
        if questions and questions.isdisjoint(sample.scores):
            raise _build_other_assignment_error(
                self._job, f"an assignment with other questions, such as `{min(questions)}`"
            )


def _back_up_discarded_work(record: ClassRecord, recorded: list[StoredSubmission], merged: MergedClass) -> str:
    """The record may hold the only copy, and a wrong download replaces everyone's work. Return a note."""
    students = {*merged.replaced, *merged.removed}
    discarded = [s for s in recorded if s.student in students and s.files_digest and not s.rejection]
    return f"The replaced or removed work is in {back_up_submissions(record, discarded)}" if discarded else ""


def _validate_job(job: GradingJob) -> None:
    directory = job.output_directory.resolve()
    if directory.exists() and not directory.is_dir():
        raise UsageError(f"The output directory {job.output_directory} is a file.")
    if any(path.resolve() == directory for path in job.submission_paths):
        raise UsageError(f"{job.output_directory} holds the submissions, so it cannot be the output directory too.")
    if directory in (job.assignment.public_directory, job.assignment.reference_directory):
        raise UsageError(f"{job.output_directory} holds the assignment, so it cannot be the output directory too.")
    if job.prune and not job.submission_paths:
        raise UsageError("--prune keeps only the students among SUBMISSIONS, so it needs at least one submission.")
    if not (job.submission_paths or directory.exists()):
        raise _build_no_class_error(job)
    for path in job.sheet_paths:
        if path.resolve() in (directory / name for name in CLASS_EXPORTS):
            raise UsageError(f"{path} is written by every run. Keep your own copy under another name.")
        if not path.is_file():
            raise UsageError(f"There is no file {path}.")


def _check_assignment_name(job: GradingJob, record: ClassRecord, legacy: LegacyClass) -> None:
    stored = record.load_property("assignment", StoredAssignment)
    if stored and stored.name != job.assignment.name:
        raise _build_other_assignment_error(job, f"`{stored.name}`")
    if not stored and legacy.title not in ("", job.assignment.title, job.assignment.name):
        raise _build_other_assignment_error(job, f"the assignment with the title `{legacy.title}`")


def _check_replaced_students(job: GradingJob, merged: MergedClass) -> None:
    """The handout's name identifies nobody, so different work under that name may be another student's."""
    if job.prune or not merged.replaced:
        return
    if student := next(filter(WorkDetector(job.assignment).is_handout_stem, merged.replaced), None):
        raise UsageError(
            f"{job.output_directory} already holds different work as student `{student}`. That is the handout's name, "
            "so this may be another student's work. Nothing was changed. Rename the submission after its student. "
            "To replace the earlier work, give the whole class with --prune."
        )


def _build_other_assignment_error(job: GradingJob, description: str) -> UsageError:
    return UsageError(
        f"{job.output_directory} holds the class of {description}. "
        f"Give `{job.assignment.name}` its own output directory with -o."
    )


def _build_no_class_error(job: GradingJob) -> UsageError:
    return UsageError(f"{job.output_directory} holds no class to regrade. Give the submissions, or the right -o.")


def _list_remembered_marks_files(directory: Path) -> list[Path]:
    """A marks file may lie among the submissions, and must not become a student."""
    if not (directory / RECORD_FILE).is_file():
        return [Path(path)] if (path := read_marks_path(directory)) else []
    with ClassRecord(directory) as record:
        return [Path(path) for group in record.load_property("marks_files", list[list[str]]) or [] for path in group]


def _delete_partial_files(directory: Path) -> None:
    """A killed run leaves them. The caller holds the "export" lock, so none is being written."""
    for subdirectory in (".", "feedback", "results"):
        for path in (directory / subdirectory).glob(f".[0-9]*{PARTIAL_SUFFIX}"):
            path.unlink(missing_ok=True)
