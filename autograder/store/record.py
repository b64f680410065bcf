"""The class record, `OUT/class.sqlite`: one assignment, and each student's submission, result and marks.

`grade` replaces the assignment, the submissions and the results in one transaction. Every student in the record
therefore has a result, and all results come from the recorded assignment.
"""

import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec

from autograder.assignment.directory import Assignment
from autograder.assignment.lookup import open_assignment
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.grading.late_policy import LatePolicy
from autograder.results import Result
from autograder.store.answers import flag_stale_marks
from autograder.store.blobs import delete_unused_files, load_files
from autograder.store.cache import compute_digest
from autograder.store.database import begin_transaction, connect, hold_lock
from autograder.store.marks import Marks, apply_marks, get_extension_days, load_marks
from autograder.store.rubrics import load_rubrics
from autograder.store.submissions import StoredSubmission, decode_metadata, encode_metadata

RECORD_FILE = "class.sqlite"
CACHE_DIRECTORY = ".autograder"


@dataclass(frozen=True)
class StoredAssignment:
    name: str
    files_digest: str  # of `Assignment.read_grading_files()`
    directory: str  # where it was at the last `grade`
    title: str
    hidden_visibility: str
    late_policy: LatePolicy = field(default_factory=LatePolicy)


@dataclass(frozen=True)
class StoredGradebook:
    files_digest: str  # of the one file that `--gradebook` named
    column: str | None


class ClassRecord:
    """One connection to a class record. Use it in one thread, as a context manager."""

    def __init__(self, directory: Path, *, create: bool = False) -> None:
        self.directory = directory.absolute()
        self.path = self.directory / RECORD_FILE
        self.cache_directory = self.directory / CACHE_DIRECTORY
        if create:
            self.directory.mkdir(parents=True, exist_ok=True)
        elif not self.path.is_file():
            raise UsageError(f"{directory} has no {RECORD_FILE}. Run `autograder grade` with `-o {directory}` first.")
        self.connection = connect(self.path, create=create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, error: BaseException | None, traceback: object) -> None:
        self.connection.close()
        if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):  # a full disk, or a damaged file
            raise UsageError(f"{self.path}: {error}. The interrupted change was not saved.") from error

    def begin_transaction(self) -> AbstractContextManager[None]:
        return begin_transaction(self.connection)

    @contextmanager
    def hold_lock(self, name: str, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
        """The lock "grade" is held for a whole command, and "export" while the class or its exports are written."""
        with hold_lock(self.cache_directory / f"{name}.lock", on_wait):
            yield

    def load_property[T](self, name: str, value_type: type[T]) -> T | None:
        row = self.connection.execute("SELECT value FROM properties WHERE name = ?", [name]).fetchone()
        return msgspec.json.decode(row[0], type=value_type) if row else None

    def save_property(self, name: str, value: object) -> None:
        """A `value` of None deletes the property."""
        if value is None:
            self.connection.execute("DELETE FROM properties WHERE name = ?", [name])
        else:
            self.connection.execute("REPLACE INTO properties VALUES (?, ?)", [name, msgspec.json.encode(value)])

    def load_stored_assignment(self) -> StoredAssignment:
        stored = self.load_property("assignment", StoredAssignment)
        if stored is None:
            raise UsageError(f"{self.path} has no graded class yet. Let `autograder grade` finish first.")
        return stored

    def load_assignment(self) -> Assignment:
        """Return the recorded copy of the assignment, which is unpacked into the cache directory once."""
        stored = self.load_stored_assignment()
        course = self.cache_directory / f"course-{stored.files_digest}"
        if not course.is_dir():
            self.cache_directory.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="course-", dir=self.cache_directory) as temp_directory:
                unpacked = Path(temp_directory, "course")
                for path, content in load_files(self.connection, stored.files_digest).items():
                    write_atomically(unpacked / path, content)
                with suppress(OSError):  # another process was first
                    unpacked.rename(course)
        return open_assignment(course / "assignments" / stored.name)

    def list_submissions(self) -> list[StoredSubmission]:
        """Return the class, sorted by student."""
        rows = self.connection.execute("SELECT metadata FROM submissions").fetchall()
        submissions = (decode_metadata(metadata, self.path) for [metadata] in rows)
        return sorted(submissions, key=lambda submission: (submission.student.casefold(), submission.student))

    def load_submission(self, student: str) -> StoredSubmission:
        """Raises KeyError if `student` is not in the class."""
        return decode_metadata(self._select_by_student("SELECT metadata FROM submissions", student), self.path)

    def load_result(self, student: str) -> Result:
        """Return the grader's result, without marks or lateness. Raises KeyError if `student` is not in the class."""
        return msgspec.json.decode(self._select_by_student("SELECT result FROM results", student), type=Result)

    def load_final_result(self, submission: StoredSubmission, marks: Marks | None = None) -> Result:
        """Return the result with marks, adjustments and lateness. For many students, pass `load_marks` once."""
        student = submission.student
        marks = load_marks(self.connection, student) if marks is None else marks
        result = apply_marks(self.load_result(student), marks, student, load_rubrics(self.connection))
        if submission.submitted_at or submission.is_late:
            lateness = self.load_stored_assignment().late_policy.assess_lateness(
                submission.submitted_at, get_extension_days(marks, student), is_flagged=submission.is_late
            )
            result = replace(result, lateness=lateness)
        return flag_stale_marks(self.connection, submission, result, marks)

    def save_submission(self, submission: StoredSubmission, result: Result) -> None:
        """Add the student to the class, or replace their submission and result. Their marks stay."""
        encoded = msgspec.json.encode(result)
        with self._track_class_version():
            self.connection.execute(
                "INSERT INTO submissions VALUES (:student, :digest, :metadata)"
                " ON CONFLICT DO UPDATE SET files_digest = :digest, metadata = :metadata WHERE metadata != :metadata",
                {
                    "student": submission.student,
                    "digest": submission.files_digest,
                    "metadata": encode_metadata(submission),
                },
            )
            self.connection.execute(
                "INSERT INTO results VALUES (:student, :digest, :result)"
                " ON CONFLICT DO UPDATE SET digest = :digest, result = :result WHERE digest != :digest",
                {"student": submission.student, "digest": compute_digest(encoded), "result": encoded},
            )

    def delete_submissions(self, students: Iterable[str]) -> None:
        """Remove `students` from the class. Their marks stay, and apply again if they are added back."""
        with self._track_class_version():
            self.connection.executemany("DELETE FROM submissions WHERE student = ?", [[name] for name in students])

    def load_class_version(self) -> int:
        """Return a number that increases whenever a submission or a result changes."""
        return self.load_property("class_version", int) or 0

    @contextmanager
    def _track_class_version(self) -> Iterator[None]:
        with self.begin_transaction():
            change_count = self.connection.total_changes
            yield
            if self.connection.total_changes > change_count:
                self.save_property("class_version", self.load_class_version() + 1)

    def delete_unused_files(self) -> None:
        used = [digest for [digest] in self.connection.execute("SELECT files_digest FROM submissions")]
        owners = self.load_property("assignment", StoredAssignment), self.load_property("gradebook", StoredGradebook)
        delete_unused_files(self.connection, [*used, *(owner.files_digest for owner in owners if owner)])

    def _select_by_student(self, query: str, student: str) -> bytes:
        row = self.connection.execute(f"{query} WHERE student = ?", [student]).fetchone()
        if row is None:
            raise KeyError(student)
        value: bytes = row[0]
        return value
