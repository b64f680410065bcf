"""An existing pytest or unittest file as a group of checks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder.client.rpc_client import RpcClient
from autograder.client.session import Session, TimeBudget
from autograder.client.substitutes import Substitutes
from autograder.rpc.exceptions import truncate_location
from autograder.rpc.failures import PROTOCOL_VIOLATION, BannedCall, SubmissionFailure, WorkerTerminated, truncate_text
from autograder.rpc.suite_outcomes import COLLECTION_ID, SuiteOutcome
from autograder.runner.model import Failure, PreparedCheck, Verdicts
from autograder.runner.suite_proxies import ProbeRun, ProxyRun
from autograder.runtime.temporary_modules import SUITE_DIRECTORY

MAX_FULL_TIMEOUTS = 2  # after this many, each further test gets `REDUCED_TIME_SHARE` of the limit
REDUCED_TIME_SHARE = 0.1
MAX_TEST_COUNT, MAX_SOURCE_LENGTH = 10_000, 2000

type Outcomes = dict[str, SuiteOutcome]  # by test id


@dataclass(eq=False)
class Suite:
    file_name: str
    files: dict[str, bytes]  # it, and what it imports and reads
    tests: list[SuiteOutcome] = field(default_factory=list)  # the id, title, question and points of each
    test_ids: dict[str, list[str]] = field(default_factory=dict)  # by check id
    skipped_ids: list[str] = field(default_factory=list)  # skipped on the solution, and so not checks
    errors: dict[str, str] = field(default_factory=dict)  # by the id of a test that the solution fails
    worker_reasons: dict[str, str] | None = None  # by the id of a test that runs in the student's process

    def run_checks(
        self, session: Session, checks: Sequence[PreparedCheck], substitutes: Substitutes | None
    ) -> Verdicts:
        test_ids = [test_id for prepared in checks for test_id in self.test_ids[prepared.check.id]]
        try:
            outcomes = self._run_tests(session, substitutes, [each for each in test_ids if each not in self.errors])
        except BannedCall as error:
            return dict.fromkeys(checks, Failure("failed", str(error), BannedCall))
        failures = {test_id: convert_outcome(outcome) for test_id, outcome in outcomes.items()}
        failures |= {test_id: Failure("error", message, Exception) for test_id, message in self.errors.items()}
        return {
            prepared: next(filter(None, (failures[test_id] for test_id in self.test_ids[prepared.check.id])), None)
            for prepared in checks
        }

    def assign_processes(self, open_solution: Callable[[], AbstractContextManager[Session]]) -> None:
        """Decide, from runs on the solution, which tests cannot reach their verdict in the grader process."""
        if self.worker_reasons is not None:
            return
        test_ids = [each for ids in self.test_ids.values() for each in ids if each not in self.errors]
        reasons: dict[str, str] = {}
        with open_solution() as session:
            outcomes = SuiteExecution(self, session).run_over_proxies(test_ids, reasons)
            reasons = {each: reasons[each] for each in test_ids if each in reasons}
            failed_ids = [each for each in test_ids if outcomes[each].status != "passed"]
            self.worker_reasons = dict.fromkeys(failed_ids, "fails over proxies") | reasons
            if self.worker_reasons and not _all_pass(self._run_tests(session, None, test_ids)):
                # The tests depend on each other, so they cannot be split between two runs.
                self.worker_reasons = dict.fromkeys(test_ids, "shares state with other tests") | self.worker_reasons
                self.record_errors(self._run_tests(session, None, test_ids), " in a confined process")
        if self.worker_reasons and "solution.py" in self.files:
            message = "imports `solution`, but would have to run in the student's process, because it"
            self.errors |= {i: f"{self.file_name}::{i} {message} {why}." for i, why in self.worker_reasons.items()}

    def record_errors(self, outcomes: Outcomes, circumstance: str = "") -> None:
        for test_id, outcome in outcomes.items():
            if outcome.status != "passed":
                details = f"{outcome.source}\n{outcome.message}".strip()
                self.errors[test_id] = f"{self.file_name}::{test_id} fails on the solution{circumstance}:\n{details}"

    def _run_tests(self, session: Session, substitutes: Substitutes | None, test_ids: list[str]) -> Outcomes:
        execution = SuiteExecution(self, session, substitutes)
        if session.is_local:
            return execution.run_in_process(test_ids)
        assert self.worker_reasons is not None
        execution.run_over_proxies([each for each in test_ids if each not in self.worker_reasons])
        return execution.run_in_process([each for each in test_ids if each in self.worker_reasons])


class SuiteExecution:
    """Runs tests on one program. Each test has its own time limit, and the rest go on if one ends the worker."""

    def __init__(self, suite: Suite, session: Session, substitutes: Substitutes | None = None) -> None:
        self._suite, self._session, self._substitutes = suite, session, substitutes
        self._outcomes: Outcomes = {}
        self._pending_ids: list[str] | None = None  # None if every test runs, and their ids are not known
        self._timeout_count = 0

    def run_over_proxies(self, test_ids: list[str], limitations: dict[str, str] | None = None) -> Outcomes:
        """With `limitations`, record there why a test should not run this way."""

        def run_pending() -> None:
            session, start_count = self._session, self._session.start_count

            def report(outcome: SuiteOutcome) -> bool:
                self._record_outcome(outcome)
                return session.is_running and session.start_count == start_count and not run.banned_call

            arguments: tuple[Any, ...] = session, self._substitutes, set(self._pending_ids or ()), report
            run = ProxyRun(*arguments) if limitations is None else ProbeRun(*arguments, limitations=limitations)
            run.run(self._suite.files, self._suite.file_name)
            if run.banned_call:
                raise run.banned_call

        return self._run_until_done(test_ids, run_pending)

    def run_in_process(self, test_ids: list[str] | None) -> Outcomes:
        """Run `test_ids`, or every test if that is None, in the process of the program."""

        def run_pending() -> None:
            suite, session = self._suite, self._session
            arguments = (
                suite.files,
                suite.file_name,
                session.assignment.name,
                self._pending_ids and self._pending_ids[:],
            )
            RpcClient(session, "", self._substitutes).apply_operation("run_suite", *arguments, self._read_report)

        if test_ids == []:
            return self._outcomes
        with provide_suite_files(self._session, self._suite.files):
            return self._run_until_done(test_ids, run_pending)

    def _run_until_done(self, test_ids: list[str] | None, run_pending: Callable[[], None]) -> Outcomes:
        self._pending_ids = test_ids and test_ids[:]
        while self._pending_ids != []:
            outcome_count = len(self._outcomes)
            try:
                if self._load_program():
                    run_pending()
            except BannedCall:
                raise
            except (SubmissionFailure, Exception) as error:
                test_id = self._pending_ids[0] if self._pending_ids else COLLECTION_ID
                self._record_outcome(SuiteOutcome(test_id, "failed", message=str(error)))
            if self._pending_ids is None:
                break
            if len(self._outcomes) == outcome_count:
                self._record_outcome(
                    SuiteOutcome(COLLECTION_ID, "failed", message="This test was not run on your code.")
                )
        return self._outcomes

    def _load_program(self) -> bool:
        """Load it afresh. As under pytest, every test fails if importing the module raises."""
        session = self._session
        session.stop()
        session.load_program()
        self._reset_budget()
        if not session.program.is_notebook and (cause := session.loader.log.describe_first_error()):
            self._record_outcome(
                SuiteOutcome(COLLECTION_ID, "failed", message=f"The tests cannot import your code: {cause}")
            )
            return False
        return True

    def _read_report(self, value: object) -> None:
        outcome = read_outcome(value)
        expected_ids = self._pending_ids
        is_expected = outcome.id not in self._outcomes and (expected_ids is None or outcome.id in expected_ids)
        if (not is_expected and outcome.id != COLLECTION_ID) or len(self._outcomes) > MAX_TEST_COUNT:
            raise WorkerTerminated(PROTOCOL_VIOLATION)
        budget = self._session.budget
        if budget.is_spent:  # a local session interrupts the test, and pytest goes on
            outcome.status, outcome.message = "failed", budget.termination_reason
        if is_expected or expected_ids:
            self._timeout_count += budget.is_spent
            self._store_outcome(outcome)
            budget.seconds, budget.spent, budget.waited = self._get_time_limit(), 0, 0

    def _record_outcome(self, outcome: SuiteOutcome) -> None:
        self._timeout_count += self._session.budget.is_spent
        self._store_outcome(outcome)
        self._reset_budget()

    def _store_outcome(self, outcome: SuiteOutcome) -> None:
        if self._pending_ids is None:
            self._outcomes[outcome.id] = outcome
        elif outcome.id == COLLECTION_ID:
            outcome.status = "failed"
            self._outcomes |= dict.fromkeys(self._pending_ids, outcome)
            self._pending_ids.clear()
        else:
            self._outcomes[outcome.id] = outcome
            self._pending_ids.remove(outcome.id)

    def _reset_budget(self) -> None:
        self._session.begin_question()
        self._session.budget = TimeBudget.for_question(self._get_time_limit())

    def _get_time_limit(self) -> float:
        seconds = self._session.assignment.settings.limits.question_seconds
        return seconds if self._timeout_count < MAX_FULL_TIMEOUTS else REDUCED_TIME_SHARE * seconds


@contextmanager
def provide_suite_files(session: Session, files: dict[str, bytes]) -> Iterator[None]:
    """Give `files` to each worker that starts inside, and to no later one."""
    session.extra_files = {f"{SUITE_DIRECTORY}/{name}": content for name, content in files.items()}
    try:
        yield
    finally:
        session.extra_files = {}
        session.stop()  # it has seen the tests, which may be hidden


def read_outcome(value: object) -> SuiteOutcome:
    """Validate an outcome that a worker reported."""
    try:
        outcome = msgspec.convert(value, SuiteOutcome)
    except msgspec.ValidationError:
        raise WorkerTerminated(PROTOCOL_VIOLATION) from None
    outcome.location = outcome.location and truncate_location(outcome.location)
    return outcome


def convert_outcome(outcome: SuiteOutcome) -> Failure | None:
    if outcome.status == "passed":
        return None
    if outcome.exception == "NotImplementedError":
        return Failure("not started", outcome.message, SubmissionFailure, location=outcome.location)
    return Failure(
        "failed",
        outcome.message,
        AssertionError,
        outcome.actual,
        outcome.expected,
        truncate_text(outcome.exception),
        outcome.location,
        call=truncate_text(outcome.source, MAX_SOURCE_LENGTH),
    )


def _all_pass(outcomes: Outcomes) -> bool:
    return all(outcome.status == "passed" for outcome in outcomes.values())
