"""Measures the share of each limit that right answers use."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.assignment.settings import Limits
from autograder.client.local import LocalSession
from autograder.client.session import CallbackHandler, TimeBudget
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.messages import Request, Response, RunStatement
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import WorkerSession
from autograder.submission.program import Program

MAX_RECOMMENDED_SHARE = 1 / 3  # leaves a margin for slower answers and slower machines
BYTES_PER_MB = 1 << 20


@dataclass(frozen=True, order=True)
class Usage:
    amount: float  # in the unit of `setting`
    setting: str  # a field of Limits
    answer: str

    def describe(self, limits: Limits) -> str:
        limit = getattr(limits, self.setting)
        line = (
            f"`{self.answer}` uses {self.amount / limit:.0%} of limits.{self.setting} ({self.amount:.2f} of {limit:g})"
        )
        if self.amount / limit > MAX_RECOMMENDED_SHARE:
            return f"{line}. Warning: that is over a third. Raise the limit, or make the checks cheaper."
        return line


@dataclass
class PeakUsage:
    """The largest usage of each limit."""

    by_setting: dict[str, Usage] = field(default_factory=dict)

    def record_usage(self, setting: str, amount: float, answer: str) -> None:
        usage = Usage(amount, setting, answer)
        self.by_setting[setting] = max(usage, self.by_setting.get(setting, usage))


class MeteredLocalSession(LocalSession):
    """Measures what a worker is charged for: calls and callbacks, but not the check's own work."""

    def __init__(self, assignment: Assignment, namespace: dict[str, Any]) -> None:
        super().__init__(assignment, namespace=namespace)
        self.cpu_seconds = self.max_value_mb = 0.0

    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        previous_seconds, start = self.cpu_seconds, time.process_time()
        response = super().exchange(request, handle_callback, budget)
        self.max_value_mb = max(self.max_value_mb, len(to_canonical_bytes(response)) / BYTES_PER_MB)
        self.cpu_seconds = previous_seconds + time.process_time() - start  # nested exchanges count once
        return response


class MeteredWorkerSession(WorkerSession):
    """Records the solution's usage of the limits that apply only in a worker."""

    def __init__(self, assignment: Assignment, program: Program, launcher: Launcher, peaks: PeakUsage) -> None:
        super().__init__(assignment, program, launcher)
        self._peaks = peaks
        self._initial_sizes: dict[str, float] = {}

    def start(self) -> None:
        super().start()
        self._initial_sizes = self._read_sizes()

    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        response = super().exchange(request, handle_callback, budget)
        if isinstance(request, RunStatement):
            self._peaks.record_usage("statement_seconds", budget.spent, "solution")
        return response

    def record_sizes(self) -> None:
        for setting, size in self._read_sizes().items():
            self._peaks.record_usage(setting, max(size - self._initial_sizes[setting], 0), "solution")

    def _read_sizes(self) -> dict[str, float]:
        """Return a confined worker's peak resident memory and the size of its files."""
        if self._worker is None or not self.launcher.is_confined:
            return {}
        status = Path(f"/proc/{self._worker.process.pid}/status").read_text(encoding="utf-8")
        peak_kb = sum(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))
        file_bytes = sum(path.lstat().st_size for path in self._worker.temp_directory.rglob("*"))
        return {"memory_mb": peak_kb / 1024, "disk_mb": file_bytes / BYTES_PER_MB}
