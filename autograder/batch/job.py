"""The parameters and the outcome of one `grade` command."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.directory import Assignment


@dataclass(frozen=True, kw_only=True)
class GradingJob:
    assignment: Assignment
    submission_paths: Sequence[Path]  # empty to regrade the recorded class
    output_directory: Path
    prune: bool = False
    process_count: int = 0  # 0: one for each core
    marks_paths: Sequence[Path] = ()
    gradebook_path: Path | None = None
    column: str | None = None
    unconfined: bool = False
    scheduler: str | None = None

    @property
    def sheet_paths(self) -> list[Path]:
        return [*self.marks_paths, *([self.gradebook_path] if self.gradebook_path else [])]


@dataclass(frozen=True)
class JobOutcome:
    summary: str
    has_grader_errors: bool
