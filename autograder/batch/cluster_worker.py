"""The part of cluster grading that runs on a Dask worker.

Each thread of the worker hands its task to a grader process of its own. Threads therefore grade in parallel, checks
do not affect the worker's interpreter, and the unpacked course is removed even if the worker is killed.
"""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

lazy import distributed

from autograder.assignment.lookup import open_assignment
from autograder.batch.executor import MAX_ATTEMPTS, PROCESS_DIED
from autograder.batch.requirements import check_requirements
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.grading.opening import open_grader
from autograder.results import Result
from autograder.store.cache import Files, compute_framework_digest
from autograder.threads import SINGLE_THREAD_ENVIRONMENT

IDLE_TIMEOUT_SECONDS = 60  # after which a grader process exits, in case the command was killed
WORKER_ATTRIBUTE = "autograder_idle_processes"  # of a Dask worker: its idle grader processes, by job id
CONNECTION_ERRORS = (OSError, EOFError, pickle.UnpicklingError)


@dataclass(frozen=True)
class ClusterJob:
    assignment_name: str
    course_files: Files
    unconfined: bool
    framework_digest: str = field(default_factory=compute_framework_digest)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


class GraderProcessDied(Exception):
    pass


class _GraderProcess:
    def __init__(self, job: ClusterJob) -> None:
        if job.framework_digest != compute_framework_digest():
            raise UsageError("A Dask worker has another version of property-autograder. Install the same one on all.")
        self._course_directory = tempfile.mkdtemp(prefix="autograder-course-")
        self._process = subprocess.Popen(
            [sys.executable, "-c", f"from {__name__} import serve_tasks; serve_tasks()", self._course_directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SINGLE_THREAD_ENVIRONMENT,
            start_new_session=True,  # so that it outlives the worker, to clean up
        )
        self._unsent_job = pickle.dumps(job)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def grade(self, pickled_files: bytes) -> Result | UsageError:
        assert self._process.stdin and self._process.stdout
        message, self._unsent_job = self._unsent_job + pickled_files, b""
        _send_message(self._process.stdin, message)
        outcome: Result | UsageError = pickle.load(self._process.stdout)  # from the grader, never from a student
        return outcome

    def close(self) -> None:
        self._process.communicate()
        shutil.rmtree(self._course_directory, ignore_errors=True)


def grade_on_worker(job: ClusterJob, pickled_files: bytes) -> Result:
    idle_processes = vars(distributed.get_worker()).setdefault(WORKER_ATTRIBUTE, {}).setdefault(job.id, [])
    for _ in range(MAX_ATTEMPTS):
        process = next((each for each in _take_each(idle_processes) if each.is_running), None) or _GraderProcess(job)
        try:
            outcome = process.grade(pickled_files)
        except CONNECTION_ERRORS:
            process.close()
            continue
        if isinstance(outcome, UsageError):
            process.close()
            raise outcome
        idle_processes.append(process)
        return outcome
    raise GraderProcessDied(PROCESS_DIED)


def close_idle_processes(job_id: str, dask_worker: Any) -> None:
    for process in _take_each(vars(dask_worker).get(WORKER_ATTRIBUTE, {}).pop(job_id, [])):
        process.close()


def _take_each(processes: list[_GraderProcess]) -> Iterator[_GraderProcess]:
    """`list.pop` is atomic, so no two threads get the same process."""
    with suppress(IndexError):
        while True:
            yield processes.pop()


def serve_tasks() -> None:
    """The entry point of a grader process. It grades until its worker disconnects or stays idle."""
    course_directory, responses = Path(sys.argv[1]), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a check may print
    messages = _receive_messages(os.fdopen(os.dup(0), "rb"))
    try:
        with suppress(BrokenPipeError):
            _serve_job(course_directory, messages, responses)
    finally:
        shutil.rmtree(course_directory, ignore_errors=True)


def _serve_job(course_directory: Path, messages: Iterator[Any], responses: IO[bytes]) -> None:
    job: ClusterJob | None = next(messages, None)
    if job is None:
        return
    for path, content in job.course_files.items():
        write_atomically(course_directory / path, content)
    try:
        assignment = open_assignment(course_directory / "assignments" / job.assignment_name)
        check_requirements(assignment)
        with open_grader(assignment, unconfined=job.unconfined) as grader:
            for files in messages:
                _send_message(responses, pickle.dumps(grader.grade(files.copy)))
    except UsageError as error:
        _send_message(responses, pickle.dumps(error))


def _receive_messages(stream: IO[bytes]) -> Iterator[Any]:
    """Yield messages until `stream` ends or is idle. A thread reads it, because a pipe has no portable timeout."""
    received: queue.Queue[Any] = queue.Queue()

    def read_messages() -> None:
        with suppress(*CONNECTION_ERRORS):
            while True:
                received.put(pickle.load(stream))
        received.shutdown()

    threading.Thread(target=read_messages, daemon=True).start()
    with suppress(queue.Empty, queue.ShutDown):
        while True:
            yield received.get(timeout=IDLE_TIMEOUT_SECONDS)


def _send_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(message)
    stream.flush()
