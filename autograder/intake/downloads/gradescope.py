"""Gradescope's Export Submissions: `submission_ID` directories and a YAML index of their submitters."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

lazy import yaml

from autograder.errors import UsageError
from autograder.intake.downloads.base import DownloadFormat, MatchedEntries
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission

LMS = "Gradescope"
PATTERN = re.compile(r"(?P<owner>submission_\d+|\d+\.pdf)")
INDEX_FILE = "submission_metadata.yml"
# Results and history are nearly all of the index, and would take seconds to parse.
UNUSED_SECTIONS = re.compile(rb"(?m)^  :(?:results|history):.*\n(?:(?:   |  - |'?\r?$).*\n)*")


def read_uploads(matches: MatchedEntries, entries: Sequence[Entry]) -> Iterator[Submission]:
    """Yield one submission for each member of a group."""
    entries_by_name = {entry.name: entry for entry in entries}
    index = UNUSED_SECTIONS.sub(b"", entries_by_name.pop(INDEX_FILE).read())
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # builds only strings, so 007 stays 007
    try:
        for name, record in yaml.load(index, loader).items():
            if entry := entries_by_name.get(name):
                for submitter in record[":submitters"]:
                    yield _make_submission(submitter, record.get(":created_at", ""), entry)
    except yaml.YAMLError, AttributeError, KeyError, TypeError:
        raise UsageError(f"{INDEX_FILE} is damaged. Export it from Gradescope again.") from None


def _make_submission(submitter: dict[str, str], time: str, entry: Entry) -> Submission:
    name = submitter.get(":name", "")
    ids = tuple(filter(None, (submitter.get(":email"), submitter.get(":sid"))))
    return Submission(
        student=ids[0] if ids else f"{name}_{entry.stem}",
        name=name,
        lms=LMS,
        ids=ids,
        attempt=time + entry.name,
        submitted_at=_parse_time(time),
        download_names=(entry.name,),
        entries=(entry,),
    )


def _parse_time(text: str) -> datetime | None:
    """Parse `2025-01-02 10:00:00.000000000 Z`, or the same with an offset."""
    try:
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    except ValueError:
        return None


FORMAT = DownloadFormat(PATTERN, read_uploads, index_file=INDEX_FILE, requires_index=True)
