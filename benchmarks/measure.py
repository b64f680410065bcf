"""Measures the CPU time, wall time and memory of a command, including all of its descendant processes."""

import ctypes
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.threads import SINGLE_THREAD_ENVIRONMENT

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.1
TIMEOUT_SECONDS = 1800


class BenchmarkError(Exception):
    """A measurement is invalid, so no figure is reported."""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_mb: float  # the largest sum of proportional set sizes, which counts a shared page once; 0 if not sampled
    output: str


def measure_command(
    command: Sequence[object],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    *,
    accepted_statuses: Container[int] = (0,),
    cores: int | None = None,
    memory: bool = False,
) -> Cost:
    """The caller must have no other children. Sampling `memory` takes a little of a core, so it adds to `wall`."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):  # adopt orphans, to count their CPU time
        raise BenchmarkError("Orphaned processes cannot be counted here.")
    environment = os.environ | SINGLE_THREAD_ENVIRONMENT | dict(env or {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    arguments, allowed = [str(word) for word in command], os.sched_getaffinity(0)
    done, sizes = threading.Event(), [0]
    monitor = threading.Thread(target=_monitor_children, args=(done, sizes if memory else None))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        started, cpu = time.perf_counter(), 0.0
        process = subprocess.Popen(
            arguments,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            preexec_fn=lambda: os.sched_setaffinity(0, sorted(allowed)[:cores]),
        )
        monitor.start()
        try:
            with suppress(ChildProcessError):
                while True:
                    pid, status, usage = os.wait4(-1, 0)
                    cpu += usage.ru_utime + usage.ru_stime
                    if pid == process.pid:
                        process.returncode = os.waitstatus_to_exitcode(status)
            wall = time.perf_counter() - started
        finally:
            done.set()
            monitor.join()
        log.seek(0)
        output = log.read()
    if process.returncode not in accepted_statuses or wall > TIMEOUT_SECONDS:
        raise BenchmarkError(
            f"`{' '.join(arguments)}` ended with status {process.returncode} in {wall:.0f} s:\n{output[-3000:]}"
        )
    return Cost(cpu, wall, max(sizes) / 1e6, output)


def _monitor_children(done: threading.Event, sizes: list[int] | None) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not done.wait(TIMEOUT_SECONDS if sizes is None else SAMPLE_SECONDS) and time.monotonic() < deadline:
        if sizes is not None:
            sizes.append(sum(map(_read_pss, psutil.Process().children(recursive=True))))
    for process in psutil.Process().children(recursive=True):  # empty, except on timeout or interrupt
        with suppress(psutil.Error):
            process.kill()


def _read_pss(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.Error:
        return 0
