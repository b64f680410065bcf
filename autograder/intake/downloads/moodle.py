"""Moodle: `NAME_PARTICIPANT_assignsubmission_file`, as a directory or as the prefix of a file name."""

import re
from collections.abc import Iterator, Sequence

from autograder.intake.downloads.base import DownloadFormat, MatchedEntries, make_upload
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission

LMS = "Moodle"
PATTERN = re.compile(r"(?P<owner>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)


def read_uploads(matches: MatchedEntries, entries: Sequence[Entry]) -> Iterator[Submission]:
    for entry, match in matches:
        yield make_upload(LMS, entry, match["name"], match["id"] or "", match["file"])


FORMAT = DownloadFormat(PATTERN, read_uploads)
