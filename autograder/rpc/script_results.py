"""What one run of a script did."""

from typing import Literal

from msgspec import Struct

from autograder.results import SourceLocation

# A "prompt" was passed to `input`. A "printed prompt" was printed just before a read, and may also be output.
type SegmentType = Literal["output", "prompt", "printed prompt", "typed"]


class ScriptResult(Struct):
    segments: list[tuple[SegmentType, str]]  # of standard output and standard input, in order
    stderr: str
    exit_status: int
    files: dict[str, bytes]  # those that it created or changed, by relative path
    exception: str = ""  # the type name of an uncaught exception
    exception_text: str = ""
    location: SourceLocation | None = None
