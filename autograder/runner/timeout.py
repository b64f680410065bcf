"""Bounding a check's own code, which a wrong answer can send into a loop (a linked list with a cycle, for example)."""

import mmap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.client.interrupt import interrupt_when
from autograder.rpc.failures import WorkerTerminated

MIN_TIMEOUT_SECONDS = 2
SOLUTION_TIME_FACTOR = 4
MAX_MEMORY_GROWTH_BYTES = 1 << 30


class CheckTimeout(WorkerTerminated):
    def __init__(self) -> None:
        super().__init__("returned a value that the check never finished reading. Does it have a cycle, or no end?")


def compute_check_timeout(question_seconds: float, solution_seconds: float) -> float:
    """Allow the question's limit twice, because in a local session the student's code shares the process."""
    return max(2 * question_seconds, MIN_TIMEOUT_SECONDS) + SOLUTION_TIME_FACTOR * solution_seconds


@contextmanager
def limit_check(cpu_seconds: float) -> Iterator[None]:
    """Raise CheckTimeout, once, if this process uses `cpu_seconds` or grows by `MAX_MEMORY_GROWTH_BYTES`."""
    deadline = time.process_time() + cpu_seconds
    initial_bytes: int | None = None  # measured at the first tick, which most checks never reach
    has_fired = False

    def is_due() -> bool:
        nonlocal initial_bytes, has_fired
        if has_fired:
            return False
        resident_bytes = _get_resident_bytes()
        initial_bytes = resident_bytes if initial_bytes is None else initial_bytes
        has_fired = time.process_time() > deadline or resident_bytes - initial_bytes > MAX_MEMORY_GROWTH_BYTES
        return has_fired

    with interrupt_when(is_due, CheckTimeout):
        yield


def _get_resident_bytes() -> int:
    """Return 0 on a system without /proc."""
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0
