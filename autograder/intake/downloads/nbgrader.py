"""nbgrader: `submitted/STUDENT/ASSIGNMENT/`, usually with a `timestamp.txt`.

Its top-level names follow no pattern, so it has no `FORMAT`: it narrows the submissions of a plain class directory.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.errors import SubmissionRejected
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission
from autograder.intake.work_detector import WorkDetector, list_directory

DIRECTORY_NAME = "submitted"
TIMESTAMP_FILE = "timestamp.txt"
TIMESTAMP = re.compile(r"(?P<time>\S+[ T]\S+)(?: +(?P<zone>\S+))?")


def select_assignment(
    submissions: Sequence[Submission], parent_name: str, detector: WorkDetector
) -> Iterator[Submission]:
    """Keep only this assignment's directory of each student who has nbgrader's layout."""
    directories = {submission.student: _list_assignment_directories(submission) for submission in submissions}
    name = _find_assignment_name(list(directories.values()), detector)
    for submission in submissions:
        candidates = directories[submission.student]
        has_timestamps = bool(candidates) and all(map(_find_timestamp_file, candidates))
        selected = tuple(directory for directory in candidates if directory.name.lower() == name)
        if selected and (has_timestamps or parent_name == DIRECTORY_NAME):
            yield replace(submission, entries=selected, submitted_at=_read_timestamp(selected[0]))
        elif not has_timestamps:
            yield submission


def _list_assignment_directories(submission: Submission) -> list[Entry]:
    children = list_directory(submission.entries[0]) if len(submission.entries) == 1 else []
    if any(child.is_archive or child.is_code for child in children):
        return []
    return [child for child in children if child.is_directory]


def _find_assignment_name(directory_lists: Sequence[list[Entry]], detector: WorkDetector) -> str:
    """Return the assignment's own name if a directory has it, and else the name (such as ps1) that most work has."""
    name = detector.assignment_name.lower()
    if any(directory.name.lower() == name for directories in directory_lists for directory in directories):
        return name
    counts = Counter(
        directory.name.lower()
        for directories in directory_lists
        if all(map(_find_timestamp_file, directories))
        for directory in directories
        if detector.contains_work(directory)
    )
    return max(counts, key=counts.__getitem__, default=name)


def _find_timestamp_file(directory: Entry) -> Entry | None:
    return next((entry for entry in list_directory(directory) if entry.name == TIMESTAMP_FILE), None)


def _read_timestamp(directory: Entry) -> datetime | None:
    entry = _find_timestamp_file(directory)
    if not entry or entry.entry_type != "file" or entry.size > 100:
        return None
    with suppress(SubmissionRejected, ValueError):
        if match := TIMESTAMP.fullmatch(entry.read().decode().strip()):
            return _parse_time(match["time"], match["zone"] or "UTC")  # nbgrader's default
    return None


def _parse_time(text: str, zone: str) -> datetime:
    if zone[0] in "+-":
        return datetime.fromisoformat(text + zone)
    time = datetime.fromisoformat(text)
    try:
        return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone))
    except ZoneInfoNotFoundError, OSError:  # an abbreviation such as PST: the course's local time
        return time
