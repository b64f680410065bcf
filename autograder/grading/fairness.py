"""Verifying that a check can be passed at all: it may depend on the grader's own process, or exceed a limit."""

import time

from autograder.rpc.failures import WorkerTerminated
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import Check, Failure, PreparedCheck
from autograder.runner.preparation import build_solution_error
from autograder.runner.reference import Reference
from autograder.sandbox.session import WorkerSession


class FairnessVerifier:
    """Runs a check on the solution in a worker, the first time that a student fails it."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._errors: dict[PreparedCheck, Failure | None] = {}

    def verify_failure(
        self, prepared: PreparedCheck, failure: Failure | None, solution_session: WorkerSession
    ) -> Failure | None:
        """Return `failure`, or a grader error if the solution fails the check too."""
        if failure is None or not (failure.is_wrong_result or issubclass(failure.error_type, WorkerTerminated)):
            return failure
        if prepared.check.group:  # it has been verified as a whole
            return failure
        if prepared not in self._errors:
            solution_session.stop()  # the verdict holds for the class, so no call to a substitute may affect it
            solution_session.begin_question()
            solution_failure = CheckRunner(solution_session, self._reference).run_check(prepared).failure
            if time.monotonic() > solution_session.deadline:  # past the deadline, nothing passes
                return failure
            self._errors[prepared] = None
            if solution_failure and solution_failure.outcome == "failed":
                self._errors[prepared] = build_worker_error(prepared.check, solution_failure)
        return self._errors[prepared] or failure


def build_worker_error(check: Check, failure: Failure) -> Failure:
    """Return the grader error for a check that the solution fails as a submission."""
    return build_solution_error(check, failure, "when that runs in a process of its own, as students' code does")
