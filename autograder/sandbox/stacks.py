"""Maps a worker's stack sample to lines of the student's program."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.util import decode_source
from itertools import chain
from pathlib import Path

from autograder.results import SourceLocation
from autograder.rpc.exceptions import truncate_location
from autograder.sandbox.diagnostics import StackFrame
from autograder.submission.program import Program


def locate_frames(frames: Iterable[StackFrame], program: Program, temp_directory: Path) -> list[SourceLocation]:
    """Return the locations of those `frames` that are in the program or in one of its helper modules."""
    listings = {listing.label: listing.text for listing in chain(program.listings, *program.scripts.values())}
    locations = []
    for file_name, line_number, function_name in frames:
        source = listings.get(file_name) or _read_helper(program, file_name.removeprefix(f"{temp_directory}/"))
        lines = source.split("\n")
        if source and 0 < line_number <= len(lines):
            label = file_name if file_name in listings else Path(file_name).name
            name = "" if function_name.startswith("<") else function_name
            locations.append(
                truncate_location(SourceLocation(label, line_number, name, lines[line_number - 1].strip()))
            )
    return locations


def _read_helper(program: Program, path: str) -> str:
    with suppress(SyntaxError, ValueError):  # an invalid encoding
        return decode_source(program.files.get(path, b""))
    return ""
