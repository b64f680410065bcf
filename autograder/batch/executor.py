"""The interface through which a class is graded, on this machine's cores or on a Dask cluster."""

from collections.abc import Generator, Sequence
from typing import Protocol

from autograder.results import Result

MAX_ATTEMPTS = 2  # for one submission, each in a new grader process
PROCESS_DIED = "The grader process died on this submission, twice."


class Task(Protocol):
    """A picklable source of one submission's files."""

    def read(self) -> dict[str, bytes]: ...


class Executor(Protocol):
    def grade_tasks[T: Task](self, tasks: Sequence[T]) -> Generator[tuple[T, Result]]:
        """Yield each task with its result, in the order in which they finish. Closing the generator stops the work."""
