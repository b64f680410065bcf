"""The description of a download format, and helpers that the formats share."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from autograder.intake.entry import Entry
from autograder.intake.submission import Submission
from autograder.intake.work_detector import WorkDetector

type MatchedEntries = Sequence[tuple[Entry, re.Match[str]]]


@dataclass(frozen=True)
class DownloadFormat:
    pattern: re.Pattern[str]  # of a top-level name; its group `owner` is the same for all of one student's entries
    read_uploads: Callable[[MatchedEntries, Sequence[Entry]], Iterable[Submission]]  # (matches, all entries)
    index_file: str = ""  # a top-level file that belongs to no student
    requires_index: bool = False
    confirm_format: Callable[[Sequence[Submission], WorkDetector], bool] = lambda submissions, detector: True


def make_upload(lms: str, entry: Entry, name: str, lms_id: str, file_name: str | None) -> Submission:
    """`student` always includes `lms_id`, so that it does not change when a namesake submits."""
    return Submission(
        student=f"{name}_{lms_id}".strip("_"),
        name=name,
        lms=lms,
        lms_id=lms_id,
        download_names=(entry.name,),
        entries=(replace(entry, name=file_name or entry.name),),
    )


def merge_latest_attempts(uploads: Iterable[Submission]) -> list[Submission]:
    """Return one submission for each student, with the uploads of their latest attempt only."""
    attempts: dict[str, dict[str, list[Submission]]] = defaultdict(lambda: defaultdict(list))
    for upload in uploads:
        attempts[upload.student][upload.attempt].append(upload)
    return [_merge_uploads(by_attempt[max(by_attempt)]) for by_attempt in attempts.values()]


def _merge_uploads(uploads: Sequence[Submission]) -> Submission:
    return replace(
        uploads[0],
        is_late=any(upload.is_late for upload in uploads),
        download_names=tuple(name for upload in uploads for name in upload.download_names),
        entries=tuple(entry for upload in uploads for entry in upload.entries),
    )
