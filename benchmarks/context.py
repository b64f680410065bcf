"""State shared by the parts of one benchmark run: sample sizes, synthetic classes and peers."""

import compileall
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.directory import BUILT_IN_COURSE, PACKAGE_DIRECTORY, Assignment
from benchmarks.measure import BenchmarkError, Cost, measure_command
from benchmarks.peers import Peer
from benchmarks.students import SyntheticClass, list_course_assignments

POLYFIT = BUILT_IN_COURSE / "assignments" / "polyfit"


@dataclass(frozen=True)
class GradingRun:
    cost: Cost
    submissions: Path
    output_directory: Path


@dataclass
class BenchmarkContext:
    work_directory: Path
    student_count: int
    large: int
    sample: int
    floor_sample: int
    repeats: int
    assignments: list[str]
    peers: dict[type[Peer], Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        compileall.compile_dir(PACKAGE_DIRECTORY, quiet=2)  # as installing does

    @cached_property
    def polyfit(self) -> SyntheticClass:
        synthetic_class = SyntheticClass(Assignment.from_directory(POLYFIT))
        warm_up = synthetic_class.write_submissions(self.make_directory(), synthetic_class.get_students(1), ".ipynb")
        self.run_autograder("grade", POLYFIT, warm_up, "-o", self.make_directory())
        return synthetic_class

    def get_peer[P: Peer](self, peer_class: type[P]) -> P:
        if peer_class not in self.peers:
            self.peers[peer_class] = peer_class(self.polyfit.key, self.work_directory)
            _, [scores] = self.peers[peer_class].grade(self.polyfit.get_students(1))  # untimed, to fill its own caches
            if scores != self.polyfit.key.get_max_points():
                raise BenchmarkError(f"{peer_class.name} gives a right submission {scores}. Use --keep to see why.")
        peer: P = self.peers[peer_class]
        return peer

    def select_assignments(self) -> list[Assignment]:
        return [assignment for assignment in list_course_assignments() if assignment.name in self.assignments]

    def make_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work_directory))

    def run_autograder(self, *arguments: object, cwd: Path | None = None, **options: Any) -> Cost:
        return measure_command([sys.executable, "-m", "autograder", *arguments], cwd or self.work_directory, **options)

    def grade(self, count: int, suffix: str, **options: Any) -> GradingRun:
        """Grade `count` synthetic submissions into an empty output directory."""
        submissions, output_directory = (
            self.polyfit.write_submissions(self.make_directory(), self.polyfit.get_students(count), suffix),
            self.make_directory(),
        )
        return GradingRun(
            self.run_autograder("grade", POLYFIT, submissions, "-o", output_directory, **options),
            submissions,
            output_directory,
        )

    def measure_medians(self, *commands: Callable[[], Cost]) -> list[Cost]:
        """Return each command's run with the median CPU time. Runs are interleaved, since machine speed drifts."""
        rounds = [[run() for run in commands] for _ in range(self.repeats)]
        return [sorted(runs, key=lambda cost: cost.cpu)[self.repeats // 2] for runs in zip(*rounds, strict=True)]
