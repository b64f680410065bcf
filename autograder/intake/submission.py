"""One student's submission: identity, LMS metadata and file entries."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.errors import SubmissionRejected
from autograder.intake.entry import Entry
from autograder.intake.reader import read_entries

UNSAFE_IN_FILE_NAME = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


@dataclass(frozen=True, slots=True)
class Submission:
    student: str  # unique in the class
    name: str = ""
    file_stem: str = ""  # `student` as a safe, unique file name
    lms: str = ""  # the LMS that produced the download, if any
    lms_id: str = ""  # that LMS's internal user or group id, which is meaningless elsewhere
    ids: tuple[str, ...] = ()  # logins, student numbers, email addresses
    attempt: str = ""  # sort key: a later attempt sorts later
    problem: str = ""  # why it cannot be graded, if that is known before reading it
    submitted_at: datetime | None = None  # naive if the download gives local time without a zone
    is_late: bool = False  # the LMS's own flag
    download_names: tuple[str, ...] = ()  # the names of its files or directories in the download
    entries: tuple[Entry, ...] = field(default=(), compare=False, repr=False)

    def read(self) -> dict[str, bytes]:
        """Return its files by relative path. Raise `SubmissionRejected` if they are unreadable or too large."""
        if self.problem:
            raise SubmissionRejected("unreadable", self.problem)
        return read_entries(self.entries)


def assign_file_stems(submissions: Sequence[Submission]) -> list[Submission]:
    """Set each `file_stem`, unique even on a file system that ignores case and Unicode normalization."""
    stems: dict[str, str] = {}
    used_stems: set[str] = set()
    # Safe names go first, so that a generated stem cannot displace one.
    for student in sorted((s.student for s in submissions), key=lambda name: (not _is_safe_stem(name), name)):
        stem = student
        while not _is_safe_stem(stem) or _normalize_stem(stem) in used_stems:
            readable_prefix = re.sub(r"\W+", "_", student)[:40]
            stem = f"{readable_prefix}-{hashlib.sha256(stem.encode()).hexdigest()[:8]}"
        stems[student] = stem
        used_stems.add(_normalize_stem(stem))
    return [replace(submission, file_stem=stems[submission.student]) for submission in submissions]


def _is_safe_stem(stem: str) -> bool:
    return stem.isprintable() and 0 < len(stem.encode()) <= 200 and not UNSAFE_IN_FILE_NAME.search(stem)


def _normalize_stem(stem: str) -> str:
    return unicodedata.normalize("NFD", stem).casefold()
