"""Keeps a wrong or looping answer from ending Run All in one of the lesson's own cells."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.client.interrupt import interrupt_when


class _DemonstrationTimeout(BaseException):
    """Not an `Exception`, so that the student's `except Exception` does not catch it."""


@contextmanager
def guard_demonstration(timeout: float) -> Iterator[None]:
    """Print any error from the block instead of raising it, and stop the block after `timeout` seconds."""
    wall_start, cpu_start = time.monotonic(), time.process_time()

    def is_due() -> bool:
        # Wall time alone would count waiting for input, and CPU time alone would count every BLAS thread.
        return min(time.monotonic() - wall_start, time.process_time() - cpu_start) > timeout

    try:
        with interrupt_when(is_due, _DemonstrationTimeout):
            yield
    except _DemonstrationTimeout as error:
        _print_failure(f"was stopped after {timeout:g} seconds. Does a loop never end?", error)
    except (Exception, SystemExit) as error:
        _print_failure(f"raised {type(error).__name__}: {error}", error)


def _print_failure(description: str, error: BaseException) -> None:
    print(f"This demonstration {description}")
    frames = traceback.walk_tb(error.__traceback__)
    notebook_frames = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    for frame in traceback.StackSummary.extract(iter(notebook_frames[-1:])):
        scope = "this cell" if frame.name == "<module>" else f"`{frame.name}`"
        print(f"    in {scope}: {frame.line}")
    print("Make the checks above pass, then run this cell again.")
