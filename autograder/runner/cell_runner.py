"""Running a notebook's tests against one session, in the order of the notebook."""

import ast
import random
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace

import numpy as np

from autograder.assignment.notebook import CellTest
from autograder.client.interrupt import interrupt_when
from autograder.client.rpc_client import RpcClient
from autograder.client.session import Session, reject_callback
from autograder.results import CheckResult
from autograder.rpc.exceptions import get_remote_error
from autograder.rpc.failures import (
    PROTOCOL_VIOLATION,
    BannedCall,
    NotStarted,
    SubmissionFailure,
    WorkerTerminated,
    truncate_text,
)
from autograder.rpc.messages import BannedFunctionUsed, CellTestOutcome, RunCellTest
from autograder.runner.cell_guard import OperationGuard
from autograder.runner.cell_namespace import CellNamespace, NameBindings, StudentGlobals
from autograder.runtime.cell_tests import CellTestRun

MAX_TERMINATIONS = 2  # for each question, since each may cost a time limit and another run of the notebook
MAX_MESSAGE_LENGTH = 2000


class _TestTimeout(WorkerTerminated):
    def __init__(self) -> None:
        super().__init__("made the test run past its time limit.")


class CellTestRunner(ABC):
    """Subclasses decide in which process a test runs."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.slowest_seconds = 0.0
        self._termination_count = 0

    def begin_question(self, step_count: int, bindings: NameBindings, seed: int) -> None:
        """The following tests see the program as it is after its first `step_count` steps."""
        self.session.loader.step_limit = step_count
        self._termination_count = 0

    def run_test(self, test: CellTest, result: CheckResult) -> CheckResult:
        """Return `result`, which describes `test`, with its outcome filled in."""
        if self._termination_count >= MAX_TERMINATIONS:
            return replace(result, outcome="failed", message="Not run, because earlier tests were stopped.")
        self.session.begin_question()
        try:
            self.session.load_program()
            result = self._run_loaded(test, result)
        except WorkerTerminated as termination:
            result = replace(result, outcome="failed", message=f"Your code {termination}")
        self._termination_count += not self.session.is_running
        self.slowest_seconds = max(self.slowest_seconds, self.session.budget.spent)
        return result

    def skip_test(self, test: CellTest) -> None:  # noqa: B027
        """Note that `test` comes next in the notebook, but is not run here."""

    @abstractmethod
    def _run_loaded(self, test: CellTest, result: CheckResult) -> CheckResult: ...


class InWorkerTestRunner(CellTestRunner):
    """The student's process sees the test and reports the verdict, as it does in otter and nbgrader."""

    def _run_loaded(self, test: CellTest, result: CheckResult) -> CheckResult:
        outcome = self.session.send_request(RunCellTest(test.style, test.code), reject_callback)
        if isinstance(outcome, BannedFunctionUsed):
            return replace(result, outcome="failed", message=f"Your code {BannedCall.from_name(outcome.name)}")
        if not isinstance(outcome, CellTestOutcome):
            raise WorkerTerminated(PROTOCOL_VIOLATION)
        if cause := self.session.loader.find_root_cause(outcome.missing_name):
            outcome.message = str(cause)
        result = _apply_outcome(result, test, outcome)
        return replace(result, outcome="not started") if outcome.exception == "NotImplementedError" else result


class InGraderTestRunner(CellTestRunner):
    """The test runs in this process, and the student's process only supplies values and answers calls."""

    def __init__(self, session: Session, guard: OperationGuard) -> None:
        super().__init__(session)
        self._guard = guard
        statements = [step.statement for step in session.program.steps]
        self._function_globals = frozenset().union(*(s.reads - s.touches for s in statements))
        self._namespace: CellNamespace | None = None
        self._start_count = 0

    def begin_question(self, step_count: int, bindings: NameBindings, seed: int) -> None:
        new_steps = self.session.loader.steps[self.session.loader.step_limit : step_count]
        rebound_names = bindings.solution_names & frozenset().union(*(step.statement.binds for step in new_steps))
        super().begin_question(step_count, bindings, seed)
        self._bindings = bindings
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if self._namespace is not None:
            self._namespace.move_to_question(bindings, rebound_names)
            self._namespace.student.clear_cache()

    def skip_test(self, test: CellTest) -> None:
        """Later test cells may use the imports and the functions of this one."""
        if test.style != "cell":
            return
        with suppress(SyntaxError), self._guard.activate():
            for node in ast.parse(test.code).body:
                if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
                    CellTestRun(self._get_namespace(test)).run("cell", ast.unparse(node))

    def _run_loaded(self, test: CellTest, result: CheckResult) -> CheckResult:
        namespace = self._get_namespace(test)
        namespace.student.begin_test()
        run, budget, start = CellTestRun(namespace), self.session.budget, time.process_time()
        with (
            self._guard.activate(),
            namespace.student.client.use_fixtures(namespace),
            interrupt_when(lambda: time.process_time() - start > budget.seconds, _TestTimeout),
        ):
            outcome = run.run(test.style, test.code)
        self.slowest_seconds = max(self.slowest_seconds, time.process_time() - start)
        error = self._guard.refusal or run.error
        if outcome.is_passed and error is None:
            return _apply_outcome(result, test, outcome)
        return _explain_failure(result, test, outcome, error, namespace.student)

    def _get_namespace(self, test: CellTest) -> CellNamespace:
        """Test cells share their globals, as in a kernel. otter gives each test globals of its own."""
        previous = self._namespace
        is_same_worker = previous is not None and self._start_count == self.session.start_count
        self._start_count = self.session.start_count
        if previous is not None and is_same_worker:
            if test.style == "cell":
                return previous
            student = previous.student
        else:
            student = StudentGlobals(RpcClient(self.session, ""), self._function_globals)
        self._namespace = CellNamespace(student, self._guard, self._bindings)
        if previous is not None and test.style == "cell":
            self._namespace.inherit_bindings(previous)
        return self._namespace


def _apply_outcome(result: CheckResult, test: CellTest, outcome: CellTestOutcome) -> CheckResult:
    """`outcome` may come from a student's process, so its numbers and text are bounded."""
    if outcome.is_passed and (outcome.score is None or outcome.score >= test.points):
        return replace(result, outcome="passed", message=test.success_message)
    printed = f"Output:\n{outcome.printed.rstrip()}" if outcome.printed.strip() else ""
    if outcome.is_passed and outcome.score is not None and outcome.score >= 0:
        message = f"The test gave {outcome.score:g} of {test.points:g} points.\n{printed}"
        score = min(outcome.score, result.points)
        return replace(result, outcome="failed", partial_score=score, message=truncate_text(message.strip()))
    parts = (truncate_text(outcome.message, MAX_MESSAGE_LENGTH), truncate_text(printed), test.failure_message)
    return replace(
        result,
        outcome="failed",
        call=truncate_text(outcome.source),
        message="\n".join(filter(None, parts)),
        actual=truncate_text(outcome.actual),
        expected=truncate_text(outcome.expected),
        exception=truncate_text(outcome.exception),
    )


def _explain_failure(
    result: CheckResult, test: CellTest, outcome: CellTestOutcome, error: BaseException | None, student: StudentGlobals
) -> CheckResult:
    """Replace the test's own message where the cause is known to lie in the student's program."""
    outcome.is_passed = False
    if student.stub_names:
        error = NotStarted(f"`{student.stub_names[0]}` is still `...`.")
    elif student.undefined and (test.style == "function" or isinstance(error, NameError | KeyError)):
        error = student.undefined.get(getattr(error, "name", None) or "", next(iter(student.undefined.values())))
    if isinstance(error, SubmissionFailure):
        outcome.message, outcome.exception = str(error), ""
        result = replace(result, location=error.location)
    elif error and (remote_error := get_remote_error(error)):
        outcome.message, outcome.exception = remote_error.describe(), remote_error.type_name
        result = replace(result, location=remote_error.location)
    result = _apply_outcome(result, test, outcome)
    return replace(result, outcome="not started") if isinstance(error, NotStarted) else result
