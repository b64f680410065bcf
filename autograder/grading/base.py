"""What the answer keys and the graders of all source formats have in common."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from autograder.assignment.directory import Assignment
from autograder.errors import SubmissionRejected, UsageError
from autograder.results import CheckResult, QuestionResult, Result, Status, WrittenResult
from autograder.sandbox.temp_directory import InsufficientDiskSpace

GRADER_FAILED = "The grader failed on this submission, which is no fault of yours."
DISK_FULL = "The grading machine's temporary directory was full, which is no fault of yours."
BROKEN_CHECK = "A check is broken, so the score is not known yet. That is no fault of yours."


class BaseAnswerKey(ABC):
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.written = tuple(WrittenResult(n, w.prompt, w.points) for n, w in assignment.settings.written.items())

    @abstractmethod
    def list_unknown_results(self, *, hidden: bool) -> dict[str, list[CheckResult]]:
        """Return each question's checks, with or without the hidden ones, with the outcome "error"."""

    @abstractmethod
    def prepare(self) -> None:
        """Run the checks on the solution now, so that processes forked from this one need not."""

    @property
    def has_hidden_results(self) -> bool:
        """Whether grading with `hidden` can give another result than grading without."""
        results = self.list_unknown_results(hidden=True)
        may_substitute_values = len(results) > 1 and bool(self.assignment.outline.variables)
        return may_substitute_values or any(check.hidden for checks in results.values() for check in checks)

    def get_max_points(self) -> dict[str, float]:
        results = self.list_unknown_results(hidden=True)
        return {name: round(sum(check.points for check in checks), 6) for name, checks in results.items()}

    def build_ungraded_result(self, status: Status, message: str, *, hidden: bool = True) -> Result:
        """Return a result in which no score is known."""
        results = self.list_unknown_results(hidden=hidden)
        questions = tuple(QuestionResult(name, tuple(checks)) for name, checks in results.items())
        return Result(status, questions, self.written, message)

    def build_error_result(self, staff_log: str, *, hidden: bool = True) -> Result:
        return replace(self.build_ungraded_result("grader error", GRADER_FAILED, hidden=hidden), staff_log=staff_log)


class BaseGrader(ABC):
    """Grades one submission at a time. Create it with `open_grader`, once in each process."""

    key: BaseAnswerKey

    def grade(
        self, read_files: Callable[[], dict[str, bytes]], *, hidden: bool = True, deadline: float | None = None
    ) -> Result:
        """Grade the submission that `read_files` returns.

        If `hidden` is false, the result neither lists nor depends on a hidden check. After `deadline`, a value of
        `time.monotonic`, the remaining checks fail.
        """
        try:
            return self.grade_files(read_files(), hidden=hidden, deadline=deadline)
        except SubmissionRejected as rejection:
            return self.key.build_ungraded_result(rejection.status, rejection.message, hidden=hidden)
        except UsageError:
            raise
        except InsufficientDiskSpace as error:
            return replace(self.key.build_error_result(str(error), hidden=hidden), message=DISK_FULL)
        except Exception:
            return self.key.build_error_result(traceback.format_exc(), hidden=hidden)

    @abstractmethod
    def grade_files(self, files: dict[str, bytes], *, hidden: bool, deadline: float | None) -> Result:
        """Raises SubmissionRejected."""
