"""Describing the exception with which a test of a pytest or unittest file failed."""

import linecache
import textwrap
import traceback
from pathlib import Path
from types import FrameType, TracebackType

import pytest

from autograder.results import SourceLocation
from autograder.rpc.exceptions import format_location
from autograder.rpc.failures import SubmissionFailure, truncate_text
from autograder.rpc.formatting import brief
from autograder.rpc.suite_outcomes import SuiteOutcome

MAX_SOURCE_LINES, MAX_TEXT_LENGTH = 20, 1500


def describe_failure(
    outcome: SuiteOutcome, error: BaseException, test_path: Path, location: SourceLocation | None
) -> None:
    """Fill in `outcome`. `location` is where the student's code raised `error`, if it did."""
    outcome.status, outcome.location = "failed", location
    outcome.source = truncate_text(_quote_test(error.__traceback__, test_path), MAX_TEXT_LENGTH)
    text = truncate_text(str(error).strip(), MAX_TEXT_LENGTH)
    if isinstance(error, SubmissionFailure):
        outcome.message = text
    elif isinstance(error, AssertionError | pytest.fail.Exception) and location is None:
        outcome.message = f"failed: {text}" if text else "failed."
        if operands := _find_unittest_operands(error):
            outcome.actual, outcome.expected = operands
    else:
        outcome.exception = type(error).__name__
        if isinstance(error, ImportError):
            text = text.removesuffix(" (unknown location)")
        summary = f"{outcome.exception}: {text}" if text else outcome.exception
        outcome.message = f"raised {summary}\n{format_location(location)}".strip()


def _quote_test(entry: TracebackType | None, test_path: Path) -> str:
    """Return the outermost function in the test file, down to the end of the failing statement."""
    while entry and entry.tb_frame.f_code.co_filename != str(test_path):
        entry = entry.tb_next
    if entry is None:
        return ""
    code, lines = entry.tb_frame.f_code, linecache.getlines(str(test_path))
    position = traceback.extract_tb(entry, limit=1)[0]
    start, end = position.lineno or 1, position.end_lineno or position.lineno or 1
    if code.co_name != "<module>":
        start = code.co_firstlineno
    quoted = [line for line in lines[start - 1 : end] if line.strip()]
    omission = "...\n" if len(quoted) > MAX_SOURCE_LINES else ""
    return omission + textwrap.dedent("".join(quoted[-MAX_SOURCE_LINES:])).rstrip()


def _find_unittest_operands(error: BaseException) -> tuple[str, str] | None:
    frames: list[FrameType] = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in frames:
        if frame.f_globals.get("__name__") == "unittest.case" and frame.f_code.co_name in ("assertEqual", "assertIs"):
            first, second = (frame.f_locals[name] for name in frame.f_code.co_varnames[1:3])
            return brief(first), brief(second)
    return None
