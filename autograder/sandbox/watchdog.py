"""A thread that charges a worker for its time, and kills it when it exceeds a limit."""

import os
import sys
import threading
import time

import psutil

from autograder.assignment.settings import Limits
from autograder.client.session import TimeBudget
from autograder.sandbox.diagnostics import StackFrame
from autograder.sandbox.processes import Worker, kill_process
from autograder.sandbox.temp_directory import exceeds_quota

TICK_SECONDS = 0.05
MIN_CHECKED_WAIT_SECONDS = 0.005  # a shorter call cannot fill a disk
HANG_SHARE = 0.5  # one call that uses this share of a time limit, and does not return, has hung
STALL_SHARE = 0.01  # of a time limit: how long a call may run before it is stopped inside a function that has hung
MAX_THREADS = 64
PAST_DEADLINE = "was stopped, because the whole submission had run out of time."
IDLE_STATUSES = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)


class Watchdog:
    def __init__(self, worker: Worker, limits: Limits, provided_bytes: int, deadline: float, is_confined: bool) -> None:
        self.termination_reason = ""
        self.stack: list[StackFrame] = []  # sampled at a timeout, innermost first
        self.has_hung = False
        self._worker, self._limits, self._deadline, self._is_confined = worker, limits, deadline, is_confined
        self._quota_bytes = (limits.disk_mb << 20) + provided_bytes
        self._budget = TimeBudget(limits.statement_seconds)
        self._suspected_functions: frozenset[str] = frozenset()
        self._wait_start: float | None = None  # None unless the grader process is waiting for the worker
        self._wait_seconds = 0.0  # charged for the whole ticks of the current wait
        self._previous_wait_start: float | None = None  # at the previous tick
        self._previous_cpu_seconds: float | None = None
        self._lock, self._stop_event = threading.Lock(), threading.Event()
        threading.Thread(target=self._monitor_worker, daemon=True).start()

    def begin_wait(self, budget: TimeBudget, suspected_functions: frozenset[str]) -> None:
        with self._lock:
            self._budget, self._suspected_functions, self._wait_start = budget, suspected_functions, time.monotonic()

    def end_wait(self) -> None:
        """Afterwards `termination_reason` is final for this wait, so the next call is never blamed for it."""
        with self._lock:
            wait_start, self._wait_start = self._wait_start, None
            if wait_start and time.monotonic() - wait_start > MIN_CHECKED_WAIT_SECONDS:
                self.termination_reason = self.termination_reason or self._check_other_limits()

    def stop(self) -> None:
        with self._lock:
            self._stop_event.set()

    def count_threads(self) -> int:
        """Return 1 for an unconfined worker. This is called often, and is far faster than psutil."""
        try:
            return os.stat(f"/proc/{self._worker.process.pid}/task").st_nlink - 2 if self._is_confined else 1  # noqa: PTH116
        except OSError:
            return 1

    def _monitor_worker(self) -> None:
        while not self._stop_event.wait(TICK_SECONDS):
            with self._lock:
                if self._stop_event.is_set():
                    return
                self._charge_tick()
                self.termination_reason = self._check_time_limit() or self._check_other_limits()
                if self.termination_reason:
                    kill_process(self._worker.process, with_descendants=not self._is_confined)
                    return

    def _charge_tick(self) -> None:
        """Charge CPU time and sleep. Waiting for a core is free, so that a busy machine changes no grade."""
        process, previous_cpu_seconds = self._worker.process, self._previous_cpu_seconds
        try:
            cpu_seconds = sum(process.cpu_times()[:2])
        except psutil.Error:
            cpu_seconds = previous_cpu_seconds or 0
        seconds = 0 if previous_cpu_seconds is None else cpu_seconds - previous_cpu_seconds
        is_same_wait = self._wait_start is not None and self._wait_start == self._previous_wait_start
        if is_same_wait and _is_idle(process):
            seconds = max(seconds, TICK_SECONDS)
        self._budget.spent += seconds
        self._budget.refund_drawing(self._worker.diagnostics.pop_drawing_seconds())
        self._wait_seconds = self._wait_seconds + seconds if is_same_wait else 0
        if self._wait_start is not None:
            self._budget.waited += TICK_SECONDS
        self._previous_wait_start, self._previous_cpu_seconds = self._wait_start, cpu_seconds

    def _check_time_limit(self) -> str:
        budget, worker = self._budget, self._worker
        if self._wait_start is None:
            return ""
        if budget.is_spent:
            self.stack = worker.diagnostics.sample_stack(worker.process)
            self.has_hung = self._wait_seconds >= HANG_SHARE * budget.seconds
            return budget.termination_reason
        if self._suspected_functions and self._wait_seconds >= STALL_SHARE * budget.seconds:
            stack = worker.diagnostics.sample_stack(worker.process)
            if names := [frame.function_name for frame in stack if frame.function_name in self._suspected_functions]:
                self.stack, budget.spent = stack, budget.seconds  # so that no further check waits for it
                return f"was stopped inside `{names[0]}`, which had already run past the time limit. Fix that first."
        return ""

    def _check_other_limits(self) -> str:
        if self.count_threads() > MAX_THREADS:
            return f"was stopped for starting more than {MAX_THREADS} threads or processes."
        if exceeds_quota(self._worker.temp_directory, self._quota_bytes):
            return f"was stopped for writing too many files, or more than {self._limits.disk_mb} MB."
        return PAST_DEADLINE if time.monotonic() > self._deadline else ""


def _is_idle(process: psutil.Process) -> bool:
    """Every thread must be idle: one that joins a thread which is waiting for a core is not."""
    try:
        if process.status() not in IDLE_STATUSES:  # the usual case, and far cheaper than listing the threads
            return False
        threads = [psutil.Process(thread.id) for thread in process.threads()] if sys.platform == "linux" else [process]
        return all(thread.status() in IDLE_STATUSES for thread in threads)
    except psutil.Error:
        return False
