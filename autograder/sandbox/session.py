"""A session in a worker process, which is replaced whenever its state cannot be trusted."""

import errno
import math
import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Self

from autograder.assignment.directory import Assignment
from autograder.client.refusals import RefusalLog
from autograder.client.session import BatchResponses, CallbackHandler, Session, TimeBudget
from autograder.client.timeouts import build_termination
from autograder.errors import UsageError
from autograder.rpc.channel import BATCH_DECODER, WORKER_MESSAGE_DECODER, MessageTooLarge, decode_message
from autograder.rpc.failures import PROTOCOL_VIOLATION, SubmissionFailure, WorkerTerminated
from autograder.rpc.messages import (
    BatchResult,
    Call,
    CallBatch,
    ClientMessage,
    Raised,
    Request,
    Response,
    RunStatement,
    StartFailed,
    StartWorker,
    TooLarge,
    WorkerMessage,
)
from autograder.runtime.refusals import Refusal
from autograder.sandbox.launcher import Launcher, Worker
from autograder.sandbox.stacks import locate_frames
from autograder.sandbox.temp_directory import InsufficientDiskSpace, check_free_space
from autograder.sandbox.watchdog import PAST_DEADLINE, Watchdog
from autograder.submission.program import Program, Step

PREFETCH_TIME_SHARE = 0.08  # of a question's limit: a prefetched call may hang where the check would have stopped
FULL_DISK_BYTES = 1 << 20  # with less than this free, a write of the student's may have failed
VALUES_PER_QUESTION = 32  # a question may return this many times the limit on one value
MAX_NESTING_DEPTH = 60  # of calls and callbacks; each level takes a dozen of the grader's 1,000 stack frames
EXHAUSTION_ERRNOS = (errno.EFBIG, errno.ENOSPC, errno.EMFILE)


class WorkerSession(Session):
    _watchdog: Watchdog  # of the latest worker

    def __init__(
        self,
        assignment: Assignment,
        program: Program,
        launcher: Launcher,
        deadline: float | None = None,
        only_variable: str = "",
    ) -> None:
        super().__init__(assignment, program, only_variable)
        self.launcher, self.deadline = launcher, math.inf if deadline is None else deadline
        self._limits = assignment.settings.limits
        self._worker: Worker | None = None
        self._received_bytes = self._nesting_depth = 0
        self._is_prefetching = True
        self._disk_error: InsufficientDiskSpace | None = None
        self._unread_refusals: list[Refusal] = []  # of workers that have been stopped
        self.refusal_log = RefusalLog(self._pop_refusals)
        self.hung_functions: set[str] = set()  # each was on the stack of one call that used most of a time limit
        self._suspected_functions: frozenset[str] = frozenset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.stop()
        # It is raised here, where no check can catch it or count it as the student's.
        if self._disk_error and error_type is not KeyboardInterrupt:
            raise self._disk_error

    @contextmanager
    def stop_slow_calls_early(self, function_names: Iterable[str]) -> Iterator[None]:
        """Do not wait for the time limit if a call stalls inside one of these functions, which hung earlier."""
        previous, self._suspected_functions = self._suspected_functions, frozenset(function_names)
        try:
            yield
        finally:
            self._suspected_functions = previous

    def open_script_session(self) -> WorkerSession:
        program = Program(self.program.path, (), files=self.program.files)
        session = WorkerSession(self.assignment, program, self.launcher, self.deadline)
        session.budget = self.budget
        return session

    def begin_question(self) -> None:
        super().begin_question()
        self._received_bytes, self._is_prefetching = 0, True
        # Threads that are still running would use this question's time.
        if self._worker and (self._watchdog.count_threads() > 1 or self._watchdog.termination_reason):
            self.stop()

    def start(self) -> None:
        if time.monotonic() > self.deadline:
            raise WorkerTerminated(PAST_DEADLINE)
        program = (
            replace(self.program, files=self.program.files | self.extra_files) if self.extra_files else self.program
        )
        provided_bytes = sum(map(len, program.files.values()))
        self._check_free_space(provided_bytes + (self._limits.disk_mb << 20))
        if self._disk_error:
            raise WorkerTerminated(str(self._disk_error))
        worker = self.launcher.start_worker(self.launcher.preload_selector.select_modules(program, self.loader.steps))
        try:
            worker.channel.send(StartWorker(PurePosixPath(program.path).name, program.is_notebook, program.files))
            response = worker.channel.receive(WORKER_MESSAGE_DECODER)
        except OSError, EOFError:
            response = StartFailed("it died as it started")
        self._watchdog = Watchdog(worker, self._limits, provided_bytes, self.deadline, self.launcher.is_confined)
        self._worker = worker
        if isinstance(response, StartFailed):
            raise UsageError(f"No process could be set up for students' code: {response.reason}")

    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        worker = self._worker
        outgoing: ClientMessage = request
        self._nesting_depth += 1
        try:
            while worker and worker is self._worker and self._nesting_depth < MAX_NESTING_DEPTH:
                incoming = self._send_and_receive(worker, outgoing, budget)
                if not isinstance(incoming, Call):
                    if self._nesting_depth == 1 and _reports_exhaustion(incoming):
                        self.stop()  # it may still hold the resource, which later calls would lack
                    return incoming
                start = time.thread_time()
                outgoing = handle_callback(incoming)
                budget.spent += time.thread_time() - start
            raise WorkerTerminated(f"called back and forth more than {MAX_NESTING_DEPTH} levels deep.")
        except BaseException:
            self.stop()  # it is waiting inside a call that will never be answered
            raise
        finally:
            self._nesting_depth -= 1
            if isinstance(request, RunStatement):
                self.refusal_log.end_statement()

    def prefetch_responses(self, calls: list[Call], handle_callback: CallbackHandler) -> BatchResponses:
        """After any failure this returns no responses, and the calls are made one by one."""
        budget = TimeBudget(PREFETCH_TIME_SHARE * self.budget.seconds)
        # Near the limit, each call is made in its turn, so that a timeout is attributed to the right call.
        is_near_limit = self.budget.is_spent or self.budget.spent + budget.seconds > self.budget.seconds
        if is_near_limit or self._suspected_functions or not self._is_prefetching:
            return BatchResponses()
        try:
            self.load_program()
            response = self.exchange(CallBatch(calls), handle_callback, budget)
        except SubmissionFailure:
            self._is_prefetching = False
            return BatchResponses()
        self.budget.spent += budget.spent
        self.budget.waited += budget.waited
        if not isinstance(response, BatchResult):
            return BatchResponses()
        return BatchResponses(response.encoded_responses, self._decode_batch(response.encoded_responses))

    def stop(self) -> int:
        """End the worker, if there is one, and return its exit status. The next request starts another."""
        worker, self._worker, self.is_running = self._worker, None, False
        if worker is None:
            return 0
        self._watchdog.stop()
        self._unread_refusals += worker.diagnostics.pop_refusals()
        if not self._watchdog.termination_reason:  # otherwise the student may have filled it, beyond the quota
            self._check_free_space(FULL_DISK_BYTES)
        return self.launcher.stop_worker(worker)

    def _run_step(self, step: Step, handle_callback: CallbackHandler) -> None:
        """Only a statement that no question needs may be stopped early."""
        is_optional = bool(self.hung_functions) and step not in self.loader.required_steps
        with self.stop_slow_calls_early(self.hung_functions if is_optional else ()):
            super()._run_step(step, handle_callback)

    def _check_free_space(self, required_bytes: int) -> None:
        try:
            check_free_space(self.launcher.temp_parent, required_bytes)
        except InsufficientDiskSpace as error:
            self._disk_error = self._disk_error or error

    def _pop_refusals(self) -> list[Refusal]:
        refusals, self._unread_refusals = self._unread_refusals, []
        return refusals + self._worker.diagnostics.pop_refusals() if self._worker else refusals

    def _build_termination(self, worker: Worker, reason: str) -> WorkerTerminated:
        watchdog = self._watchdog
        locations = locate_frames(watchdog.stack, self.program, worker.temp_directory)
        if watchdog.has_hung:
            self.hung_functions.update(filter(None, (location.function_name for location in locations)))
        return build_termination(reason, locations)

    def _decode_batch(self, encoded_responses: bytes) -> Iterator[Response]:
        try:
            responses = decode_message(encoded_responses, BATCH_DECODER)
        except ValueError:
            return
        if responses and _reports_exhaustion(responses[-1]):
            self.stop()
        yield from responses

    def _send_and_receive(self, worker: Worker, outgoing: ClientMessage, budget: TimeBudget) -> WorkerMessage:
        if budget.is_spent:
            raise WorkerTerminated(budget.termination_reason)
        self._watchdog.begin_wait(budget, self._suspected_functions)
        channel = worker.channel
        try:
            channel.send(outgoing)
            incoming = channel.receive(WORKER_MESSAGE_DECODER)
            self._received_bytes += len(channel.last_received)
            if isinstance(incoming, TooLarge) or self._received_bytes > VALUES_PER_QUESTION * channel.max_message_bytes:
                raise MessageTooLarge
        except MessageTooLarge:
            self._received_bytes = 0
            raise WorkerTerminated(
                f"returned too much: the limit is {self._limits.value_mb} MB for one value."
            ) from None
        except ValueError, RecursionError:
            raise WorkerTerminated(PROTOCOL_VIOLATION) from None
        except OSError, EOFError:
            exit_status = self.stop()
            reason = self._watchdog.termination_reason or _describe_exit(exit_status)
            raise self._build_termination(worker, reason) from None
        self._watchdog.end_wait()
        if self._watchdog.termination_reason:
            raise self._build_termination(worker, self._watchdog.termination_reason)
        return incoming


def _reports_exhaustion(response: Response) -> bool:
    """Return whether the worker ran out of memory, file size or file descriptors."""
    if not isinstance(response, Raised):
        return False
    exception = response.exception
    is_os_exhaustion = len(exception.arguments) == 2 and exception.arguments[0] in EXHAUSTION_ERRNOS
    return is_os_exhaustion or exception.hierarchy.builtin_name == "MemoryError"


def _describe_exit(exit_status: int) -> str:
    if exit_status >= 0 or -exit_status == getattr(signal, "SIGKILL", 0):
        return "ended the Python process, by exiting or by running out of memory."
    return f"crashed Python ({signal.strsignal(-exit_status)})."
