"""Recognizes LMS downloads. To add an LMS, write a module with a `FORMAT` and add it to `DOWNLOAD_FORMATS`.

A student controls only the end of a file name. So every pattern takes the first match from the left, and the
format that matches the most names is chosen: the true one matches them all.
"""

from collections.abc import Sequence

from autograder.intake.downloads import blackboard, brightspace, canvas, gradescope, moodle
from autograder.intake.downloads.base import DownloadFormat, MatchedEntries, merge_latest_attempts
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission
from autograder.intake.work_detector import WorkDetector

DOWNLOAD_FORMATS = (
    gradescope.FORMAT,
    moodle.FORMAT,
    blackboard.FORMAT,
    brightspace.FORMAT,
    canvas.FORMAT,  # the loosest pattern is last, so that it loses a tie
)
MAX_NAME_LENGTH = 1000


def read_download(entries: Sequence[Entry], detector: WorkDetector) -> tuple[list[Submission], list[Entry]]:
    """Return the submissions that an LMS named, and the remaining entries."""
    download_format, matches = _detect_format(entries)
    if not matches:
        return [], list(entries)
    submissions = merge_latest_attempts(download_format.read_uploads(matches, entries))
    if not submissions or not download_format.confirm_format(submissions, detector):
        return [], list(entries)
    used_names = {entry.name for entry, _ in matches} | {download_format.index_file}
    if download_format.requires_index:  # the index may omit an entry, which then needs its own row
        used_names = {name for s in submissions for name in s.download_names} | {download_format.index_file}
    return submissions, [entry for entry in entries if entry.name not in used_names]


def count_students(entries: Sequence[Entry]) -> int:
    """Estimate how many students an LMS named. It opens no file, so it is safe on a student's own entries."""
    _, matches = _detect_format(entries)
    return len({match["owner"] for _, match in matches})


def is_download(entries: Sequence[Entry]) -> bool:
    """Whether an LMS named several students, or one that has an index file. Like `count_students`, it opens no file."""
    download_format, matches = _detect_format(entries)
    return len({match["owner"] for _, match in matches}) >= (1 if download_format.requires_index else 2)


def _detect_format(entries: Sequence[Entry]) -> tuple[DownloadFormat, MatchedEntries]:
    candidates = ((download_format, _match_entries(download_format, entries)) for download_format in DOWNLOAD_FORMATS)
    return max(candidates, key=lambda candidate: len(candidate[1]))


def _match_entries(download_format: DownloadFormat, entries: Sequence[Entry]) -> MatchedEntries:
    """Return the entries that match the format's pattern if most do, and otherwise none."""
    uploads = [e for e in entries if e.name != download_format.index_file and len(e.name) < MAX_NAME_LENGTH]
    has_index = any(e.name == download_format.index_file and e.entry_type == "file" for e in entries)
    if download_format.requires_index and not has_index:
        return []
    matches = [(entry, match) for entry in uploads if (match := download_format.pattern.fullmatch(entry.name))]
    return matches if 2 * len(matches) > len(uploads) else []
