"""Merging new submissions into the recorded class."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

from autograder.intake.downloads import canvas
from autograder.intake.submission import Submission, assign_file_stems
from autograder.store.record import ClassRecord
from autograder.store.submissions import StoredSubmission, store_submission

SUBMISSIONS_PER_TRANSACTION = 100  # the marking app cannot save during a transaction


@dataclass
class MergedClass:
    submissions: list[StoredSubmission] = field(default_factory=list)  # the whole class, sorted by student
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)  # the record has a later attempt than the one given
    removed: list[str] = field(default_factory=list)


def merge_submissions(
    record: ClassRecord, recorded: Sequence[StoredSubmission], incoming: Sequence[Submission], *, prune: bool
) -> MergedClass:
    """Store the files of `incoming` and return the new class. The recorded class is not changed yet."""
    merged = MergedClass()
    members = {submission.student: submission for submission in recorded}
    incoming = _match_canvas_users(incoming, recorded)
    for batch in batched(incoming, SUBMISSIONS_PER_TRANSACTION, strict=False):
        with record.begin_transaction():
            stored = [store_submission(record.connection, record.path, submission) for submission in batch]
        for new in stored:
            old = members.get(new.student)
            if old is None:
                merged.added.append(new.student)
            elif not prune and _is_earlier_attempt(new, old):
                merged.superseded.append(new.student)
                continue
            elif old.files_digest not in ("", new.files_digest):
                merged.replaced.append(new.student)
            members[new.student] = _inherit_identity(new, old) if old else new
    if prune:
        merged.removed = sorted(members.keys() - {submission.student for submission in incoming})
        for student in merged.removed:
            del members[student]
    ordered = sorted(members.values(), key=lambda submission: (submission.student.casefold(), submission.student))
    merged.submissions = assign_file_stems(ordered)  # type: ignore[assignment]
    return merged


def _match_canvas_users(incoming: Sequence[Submission], recorded: Sequence[Submission]) -> list[Submission]:
    """A Canvas user whose name has changed between downloads keeps their row, and so their marks."""
    students = {s.lms_id: s.student for s in recorded if s.lms == canvas.LMS and s.lms_id}
    taken = {submission.student for submission in incoming}
    matched = []
    for submission in incoming:
        student = students.pop(submission.lms_id, "") if submission.lms == canvas.LMS else ""
        matched.append(replace(submission, student=student) if student and student not in taken else submission)
    return matched


def _is_earlier_attempt(new: Submission, old: Submission) -> bool:
    return new.lms == old.lms and bool(new.attempt) and new.attempt < old.attempt


def _inherit_identity(new: StoredSubmission, old: StoredSubmission) -> StoredSubmission:
    """A plain file that replaces an LMS's submission, such as a repaired copy, keeps its ids and its time."""
    if new.lms or new.name or new.submitted_at:
        return new
    return replace(old, files_digest=new.files_digest, rejection=new.rejection, problem=new.problem)
