"""Brightspace: `NUMBER-NUMBER - NAME - DATE`, as a directory or followed by ` - FILE`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.intake.downloads.base import DownloadFormat, MatchedEntries, make_upload
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission

LMS = "Brightspace"
PATTERN = re.compile(
    r"(?P<owner>(?P<first_id>\d+)-(?P<second_id>\d+)) - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?)"
    r"(?: - (?P<file>.+))?",
    re.DOTALL,
)
TIME = re.compile(
    r"(?P<date>.*?),? (?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s*(?:(?P<half>[ap])\.?m\.?)?"
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read_uploads(matches: MatchedEntries, entries: Sequence[Entry]) -> Iterator[Submission]:
    # The two numbers are undocumented. The first identifies the student, unless everyone has the same.
    is_first_constant = len({match["first_id"] for _, match in matches}) == 1
    id_group = "second_id" if is_first_constant and len({m["name"] for _, m in matches}) > 1 else "first_id"
    times_by_id = defaultdict(set)
    for _, match in matches:
        times_by_id[match[id_group]].add(match["time"])
    for entry, match in matches:
        upload = make_upload(LMS, entry, match["name"], match[id_group], match["file"])
        times = times_by_id[upload.lms_id]
        invalid_times = sorted(time for time in times if not _parse_time(time))
        if invalid_times and len(times) > 1:
            problem = f"There are several attempts, and the date `{invalid_times[0]}` cannot be parsed to order them."
            yield replace(upload, problem=problem)
        else:
            time = _parse_time(match["time"])
            yield replace(upload, attempt=time.isoformat(" ", "minutes") if time else "", submitted_at=time)


def _parse_time(text: str) -> datetime | None:
    """Parse `Dec 5, 2024 149 PM` or `5 December 2024 1349`."""
    match = TIME.fullmatch(text.lower())
    month = match and re.search("|".join(MONTHS), match["date"])
    day = match and re.search(r"\d\d?", match["date"])
    if not (match and month and day):
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    try:
        return datetime(int(match["year"]), MONTHS.index(month[0]) + 1, int(day[0]), hour, int(match["minute"]))
    except ValueError:
        return None


FORMAT = DownloadFormat(PATTERN, read_uploads, index_file="index.html")
