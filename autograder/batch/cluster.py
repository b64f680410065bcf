"""Grading on a Dask cluster. Each task carries everything that it needs, so no file system is shared."""

import pickle
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

lazy import distributed

from autograder.assignment.directory import Assignment
from autograder.batch.cluster_worker import ClusterJob, GraderProcessDied, close_idle_processes, grade_on_worker
from autograder.batch.executor import Task
from autograder.errors import SubmissionRejected, UsageError
from autograder.grading.base import BaseAnswerKey
from autograder.grading.opening import load_answer_key
from autograder.results import Result

TASKS_IN_FLIGHT_PER_THREAD = 4
CONNECT_TIMEOUT_SECONDS = 5
NO_WORKER_TIMEOUT_SECONDS = 60  # long enough for a worker to start or restart
RESUME_ADVICE = "What was graded is kept, so run the command again for the rest."


@dataclass(frozen=True)
class DaskExecutor:
    assignment: Assignment
    unconfined: bool
    address: str

    def grade_tasks[T: Task](self, tasks: Sequence[T]) -> Generator[tuple[T, Result]]:
        if not find_spec("distributed"):
            raise UsageError("--scheduler needs Dask: install this package with its `dask` extra.")
        key = load_answer_key(self.assignment)  # reports the author's errors before anything is sent
        job = ClusterJob(self.assignment.name, self.assignment.read_grading_files(), self.unconfined)
        try:
            client: Any = distributed.Client(self.address, timeout=CONNECT_TIMEOUT_SECONDS)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler answers at {self.address}: {error}") from None
        with client:
            try:
                yield from _run_tasks(client, key, job, deque(tasks))
            except UsageError:
                raise
            except Exception as error:
                is_lost = isinstance(error, CancelledError) or client.status != "running"
                cause = "the scheduler has gone" if is_lost else " ".join(f"{type(error).__name__}: {error}".split())
                raise UsageError(f"The Dask cluster at {self.address} failed ({cause}). {RESUME_ADVICE}") from None
            finally:
                with suppress(Exception):  # a grader process that cannot be reached exits when it has been idle
                    client.run(close_idle_processes, job.id, on_error="ignore")


def _run_tasks[T: Task](
    client: Any, key: BaseAnswerKey, job: ClusterJob, pending: deque[T]
) -> Generator[tuple[T, Result]]:
    # A task's result, unlike scattered data, is recomputed if its worker dies. All data is sent as bytes, because
    # Dask searches containers for the keys of its own tasks.
    job_future = client.submit(pickle.loads, pickle.dumps(job), pure=False)
    running: dict[Any, T] = {}
    worker_seen_at = time.monotonic()
    while pending or running:
        if thread_count := sum(client.nthreads().values()):
            worker_seen_at = time.monotonic()
        elif time.monotonic() - worker_seen_at > NO_WORKER_TIMEOUT_SECONDS:
            raise UsageError(
                f"The Dask scheduler has had no workers for {NO_WORKER_TIMEOUT_SECONDS} s. {RESUME_ADVICE}"
            )
        while pending and len(running) < TASKS_IN_FLIGHT_PER_THREAD * max(thread_count, 1):
            task = pending.popleft()
            try:
                running[client.submit(grade_on_worker, job_future, pickle.dumps(task.read()), pure=False)] = task
            except SubmissionRejected as rejection:
                yield task, key.build_ungraded_result(rejection.status, rejection.message)
        yield from _collect_results(key, running)


def _collect_results[T](key: BaseAnswerKey, running: dict[Any, T]) -> Generator[tuple[T, Result]]:
    """Wait up to a second, and move the finished tasks out of `running`."""
    with suppress(TimeoutError):  # even a finished result may be lost with its worker
        finished = distributed.wait([*running], 1, "FIRST_COMPLETED").done if running else ()  # type: ignore[no-untyped-call]
        for future in finished:
            try:
                result = future.result(CONNECT_TIMEOUT_SECONDS)
            except (distributed.KilledWorker, GraderProcessDied) as error:
                result = key.build_error_result(str(error))
            yield running.pop(future), result
