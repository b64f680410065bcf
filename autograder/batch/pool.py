"""Grading on this machine: one grader process for each core, each with its own fork server."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.batch.executor import MAX_ATTEMPTS, PROCESS_DIED, Task
from autograder.errors import UsageError
from autograder.gc_control import freeze_gc
from autograder.grading.base import BaseAnswerKey, BaseGrader
from autograder.grading.opening import load_answer_key, open_grader
from autograder.results import Result
from autograder.sandbox.launcher import choose_confinement, find_protected_paths, restrict_permissions

CAN_FORK = sys.platform == "linux"


@dataclass(frozen=True)
class ProcessPoolExecutor:
    assignment: Assignment
    unconfined: bool
    protected_paths: list[Path]
    process_count: int = 0  # 0 means one for each core

    def grade_tasks[T: Task](self, tasks: Sequence[T]) -> Generator[tuple[T, Result]]:
        process_count = min(self.process_count or len(list_usable_cores()), len(tasks))
        if process_count == 1:
            with self.open_grader() as grader:
                yield from ((task, grader.grade(task.read)) for task in tasks)
            return
        # Held here for the whole run, because the last of several overlapping holders could not restore the modes.
        paths = find_protected_paths(self.assignment, self.protected_paths)
        with restrict_permissions(paths, choose_confinement(self.unconfined)):
            with freeze_gc():
                key = load_answer_key(self.assignment, unconfined=self.unconfined)
            key.prepare()
            gc.freeze()  # not in the block above, because drawing cases creates garbage
            yield from _ProcessPool(self, key, process_count).grade_tasks(tasks)

    def open_grader(self, key: BaseAnswerKey | None = None) -> AbstractContextManager[BaseGrader]:
        return open_grader(self.assignment, unconfined=self.unconfined, protected_paths=self.protected_paths, key=key)


@dataclass
class _GraderProcess:
    process: BaseProcess
    connection: Connection[Any, Any]
    core: int | None
    task_index: int | None = None


class _ProcessPool:
    """Unlike `concurrent.futures`, it knows which task killed a process, and replaces that process alone."""

    def __init__(self, executor: ProcessPoolExecutor, key: BaseAnswerKey, process_count: int) -> None:
        self._executor, self._key = executor, key
        cores = list_usable_cores()
        # With a core to spare, the kernel knows better which cores are idle.
        self._cores: Sequence[int | None] = cores if process_count == len(cores) else [None] * process_count
        self._processes: list[_GraderProcess] = []
        self._pending_indices: deque[int] = deque()
        self._attempt_counts: Counter[int] = Counter()

    def grade_tasks[T: Task](self, tasks: Sequence[T]) -> Generator[tuple[T, Result]]:
        self._pending_indices.extend(range(len(tasks)))
        try:
            for core in self._cores:
                self._assign_next_task(self._start_process(core), tasks)
            while busy := {each.connection: each for each in self._processes if each.task_index is not None}:
                finished = [self._receive_result(busy[ready], tasks) for ready in wait([*busy])]  # type: ignore[index]
                yield from ((tasks[index], result) for index, result in finished if result)
        except BaseException:
            for each in self._processes:
                each.process.kill()  # its fork server then cleans up
            raise
        finally:
            for each in self._processes:
                each.process.join()
                each.connection.close()

    def _receive_result(self, grader: _GraderProcess, tasks: Sequence[Task]) -> tuple[int, Result | None]:
        """Return the index of the process's task, and its result, or None if the task will be retried."""
        index = grader.task_index
        assert index is not None
        try:
            outcome: Result | UsageError | None = grader.connection.recv()
        except EOFError, OSError:
            grader.task_index, outcome = None, None
            grader = self._start_process(grader.core)
            if self._attempt_counts[index] < MAX_ATTEMPTS:
                self._pending_indices.appendleft(index)
            else:
                outcome = self._key.build_error_result(PROCESS_DIED)
        if isinstance(outcome, UsageError):
            raise outcome
        self._assign_next_task(grader, tasks)
        return index, outcome

    def _assign_next_task(self, grader: _GraderProcess, tasks: Sequence[Task]) -> None:
        """With no task left, tell the process to exit."""
        index = grader.task_index = self._pending_indices.popleft() if self._pending_indices else None
        if index is not None:
            self._attempt_counts[index] += 1
        with suppress(OSError):  # if the process has died, receiving from it reports that
            grader.connection.send(None if index is None else tasks[index])

    def _start_process(self, core: int | None) -> _GraderProcess:
        context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        connection, child_connection = context.Pipe()
        with child_connection:
            arguments = child_connection, self._executor, self._key if CAN_FORK else None, core
            process = context.Process(target=_serve_tasks, args=arguments)
            process.start()
        self._processes.append(_GraderProcess(process, connection, core))
        return self._processes[-1]


def list_usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else [*range(os.cpu_count() or 1)]


def pin_to_core(core: int | None) -> None:
    """A grader process and its workers alternate, and a switch is much cheaper if it need not wake another core."""
    if core is not None and sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(0, {core})


def _serve_tasks(
    connection: Connection[Any, Any], executor: ProcessPoolExecutor, key: BaseAnswerKey | None, core: int | None
) -> None:
    pin_to_core(core)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        with executor.open_grader(key) as grader:
            while (task := connection.recv()) is not None:
                connection.send(grader.grade(task.read))
    except UsageError as error:
        connection.send(error)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
