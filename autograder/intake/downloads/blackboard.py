"""Blackboard: `TITLE_USERNAME_attempt_TIMESTAMP_FILE`, with a `.txt` receipt for each attempt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from autograder.intake.archive import MB
from autograder.intake.downloads.base import DownloadFormat, MatchedEntries
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission

LMS = "Blackboard"
PATTERN = re.compile(r"(?P<owner>[^_]*_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL)
RECEIPT_FIRST_LINE = re.compile(r"[^:\n]*: (?P<name>.*) \((?P<login>.+)\)\s*$", re.MULTILINE)


def read_uploads(matches: MatchedEntries, entries: Sequence[Entry]) -> Iterator[Submission]:
    # The title and the username may both contain underscores. A receipt separates them, or else the common prefix.
    word_columns = zip(*(match["owner"].split("_")[:-1] for _, match in matches), strict=False)
    title = "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, word_columns))
    identities = dict(_read_receipts(matches))
    for entry, match in matches:
        login, name = identities.get(match["owner"], (match["owner"].removeprefix(f"{title}_"), ""))
        yield Submission(
            student=login,
            name=name,
            lms=LMS,
            ids=(login,),
            attempt=match["time"],
            submitted_at=_parse_time(match["time"]),
            download_names=(entry.name,),
            entries=(replace(entry, name=match["file"]),) if match["file"] else (),
        )


def _read_receipts(matches: MatchedEntries) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield (owner, (login, name))."""
    for entry, match in matches:
        if not match["file"] and entry.entry_type == "file" and entry.size < MB:
            line = RECEIPT_FIRST_LINE.match(entry.read().decode(errors="replace"))
            if line and match["owner"].endswith(f"_{line['login']}"):
                yield match["owner"], (line["login"], line["name"])


def _parse_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(f"{text[:10]}T{text[11:].replace('-', ':')}")
    except ValueError:
        return None


FORMAT = DownloadFormat(PATTERN, read_uploads)
