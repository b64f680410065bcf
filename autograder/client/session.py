"""A student's program, loaded and ready for requests. A subclass decides in which process it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.assignment.directory import Assignment
from autograder.client.loading import ProgramLoader
from autograder.rpc.failures import PROTOCOL_VIOLATION, WorkerTerminated
from autograder.rpc.messages import (
    BeginProgram,
    Call,
    CallbackResponse,
    FunctionSignature,
    PatchFunctions,
    Request,
    Response,
)
from autograder.submission.program import Program, Step

WALL_CLOCK_FACTOR = 20  # waiting for a core is free, up to this multiple of a time limit
# A function that draws a figure runs once in a student's cell, but hundreds of times under the checks.
DRAWING_TIME_FACTOR = 12

type CallbackHandler = Callable[[Call], CallbackResponse]


@dataclass
class TimeBudget:
    seconds: float
    spent: float = 0  # CPU time and sleep
    waited: float = 0  # wall-clock time
    drawing_allowance: float = 0  # seconds inside plotting libraries that are still free

    @classmethod
    def for_question(cls, seconds: float) -> "TimeBudget":
        return cls(seconds, drawing_allowance=DRAWING_TIME_FACTOR * seconds)

    def refund_drawing(self, seconds: float) -> None:
        refund = min(seconds, self.drawing_allowance, self.spent)
        self.drawing_allowance -= refund
        self.spent -= refund
        self.waited = max(self.waited - WALL_CLOCK_FACTOR * refund, 0)

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.seconds or self.waited >= WALL_CLOCK_FACTOR * self.seconds

    @property
    def termination_reason(self) -> str:
        return f"was stopped at the time limit of {self.seconds:g} s. Is there a loop that never ends?"


class BatchResponses(NamedTuple):
    """The responses to a leading run of a batch's calls."""

    encoded: bytes = b""
    decoded: Iterable[Response] = ()  # lazy, because a cache hit on `encoded` makes decoding unnecessary


def reject_callback(call: Call) -> CallbackResponse:
    raise WorkerTerminated(PROTOCOL_VIOLATION)


class Session(ABC):
    is_local = False  # whether the program shares this process

    def __init__(self, assignment: Assignment, program: Program, only_variable: str = "") -> None:
        """With `only_variable`, run only what that variable needs, with any substitutes in effect meanwhile."""
        self.assignment, self.program = assignment, program
        self.loader = ProgramLoader(assignment, program, only_variable)
        self.budget = TimeBudget.for_question(assignment.settings.limits.question_seconds)
        self.is_running = False
        self.extra_files: dict[
            str, bytes
        ] = {}  # for the next worker's directory, since a worker may be unable to write
        self.start_count = 0  # a proxy is valid only while this stays the same
        self._patches_statements = bool(only_variable)
        self._patch: PatchFunctions | None = None

    @abstractmethod
    def start(self) -> None:
        """Start a server with nothing loaded."""

    @abstractmethod
    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        """Return the server's response. If there is none, clear `is_running` and raise WorkerTerminated."""

    @abstractmethod
    def stop(self) -> object:
        """Discard the program's state. The next request loads it again."""

    @abstractmethod
    def open_script_session(self) -> "AbstractContextManager[Session]":
        """Return a session for one run of a script, which shares this one's files and time budget."""

    def send_request(self, request: Request, handle_callback: CallbackHandler) -> Response:
        self.load_program(handle_callback)
        return self.exchange(request, handle_callback, self.budget)

    def get_live_namespace(self) -> dict[str, Any] | None:
        """Return the namespace that this session was given in place of a program, if any."""
        return None

    def prefetch_responses(self, calls: list[Call], handle_callback: CallbackHandler) -> BatchResponses:
        """Make many calls in one round trip, if this session gains from that."""
        return BatchResponses()

    def begin_question(self) -> None:
        self.budget = TimeBudget.for_question(self.assignment.settings.limits.question_seconds)

    def set_substitutes(self, names: Iterable[str], graded_name: str, *, adapts_containers: bool = False) -> None:
        """Relay calls of `names` to the callback handler, until this is called again."""
        outline = self.assignment.outline
        signatures = [
            FunctionSignature(name, outline.parameters[name], outline.required[name], outline.keywords[name])
            for name in names
        ]
        request = PatchFunctions(signatures, graded_name, adapts_containers)
        previous, self._patch = self._patch, request if signatures else None
        if self.is_running and previous != self._patch:
            with suppress(WorkerTerminated):  # the request is sent again after a restart
                self.exchange(request, reject_callback, TimeBudget(self.budget.seconds))

    def load_program(self, handle_callback: CallbackHandler = reject_callback) -> None:
        """Run the program up to the loader's `step_limit`. Start again after a statement that kills the server."""
        while not self.is_running or self.loader.has_pending_steps:
            if not self.is_running:
                self.start()
                self.is_running, self.start_count = True, self.start_count + 1
                self.loader.begin_load()
                self._send_setup_request(self.loader.build_begin_request())
            for step in self.loader.iterate_steps():
                self._run_step(step, handle_callback)
                if not self.is_running:
                    break
            if self.is_running and self._patch:
                self._send_setup_request(self._patch)

    def _send_setup_request(self, request: BeginProgram | PatchFunctions) -> None:
        self.exchange(request, reject_callback, TimeBudget(self.assignment.settings.limits.statement_seconds))

    def _run_step(self, step: Step, handle_callback: CallbackHandler) -> None:
        budget = TimeBudget(self.assignment.settings.limits.statement_seconds)
        patch = self._patch if self._patches_statements and not step.statement.is_definition else None
        request = self.loader.build_run_request(step, patch)
        outcome: Response | WorkerTerminated
        try:
            outcome = self.exchange(request, handle_callback if patch else reject_callback, budget)
        except WorkerTerminated as termination:
            outcome = termination
        self.loader.record_outcome(step, outcome, budget.spent / budget.seconds, is_fatal=not self.is_running)
