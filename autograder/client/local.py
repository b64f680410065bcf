"""A session in this process: for a student's own checks on any system, and for the author's trusted code."""

import io
import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.client.interrupt import TICK_SECONDS, interrupt_when
from autograder.client.session import CallbackHandler, Session, TimeBudget, reject_callback
from autograder.rpc.failures import WorkerTerminated
from autograder.rpc.messages import Request, Response
from autograder.runtime.banned import BannedCallGuard
from autograder.runtime.figures import is_drawing, use_figure_backend
from autograder.runtime.server import RpcServer
from autograder.submission.program import Program

CHECK_FRAME_COUNT = 20  # between the caller of `isolate_student_code` and the student's function


class _TimeLimitReached(BaseException):
    pass


class LocalSession(Session):
    """Runs `program`, or uses a `namespace` that is already populated, such as a live notebook's."""

    is_local = True

    def __init__(
        self, assignment: Assignment, program: Program | None = None, namespace: dict[str, Any] | None = None
    ) -> None:
        super().__init__(assignment, program or Program("", ()))
        self._namespace = namespace
        self._guard = BannedCallGuard(assignment.settings.banned)
        self._handle_callback: CallbackHandler = reject_callback
        self._active_budget: TimeBudget | None = None  # set while the student's code runs
        self._last_cpu_time = 0.0
        self._thread_id = threading.get_ident()

    def replace_namespace(self, namespace: dict[str, Any]) -> None:
        self._namespace, self.is_running = namespace, False
        self.begin_question()

    def get_live_namespace(self) -> dict[str, Any] | None:
        return self._namespace

    def stop(self) -> None:
        self.is_running = False

    def open_script_session(self) -> AbstractContextManager[Session]:
        return nullcontext(self)

    def start(self) -> None:
        namespace = self._create_namespace() if self._namespace is None else self._namespace
        names = list(self.assignment.outline.names)
        self._server = RpcServer(namespace, names, self._guard, lambda call: self._handle_callback(call))

    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        outer_budget, self._handle_callback, self._active_budget = self._active_budget, handle_callback, budget
        try:
            try:
                response = None if budget.is_spent else self._server.handle_request(request)
            finally:
                self._active_budget = outer_budget
        except _TimeLimitReached:
            response = None
        if response is None or budget.is_spent:
            raise WorkerTerminated(budget.termination_reason)
        return response

    @contextmanager
    def isolate_student_code(self) -> Iterator[None]:
        """Keep the student's code from printing, prompting, exiting or looping for ever by accident."""
        with ExitStack() as stack:
            null_stream = stack.enter_context(Path(os.devnull).open("w", encoding="utf-8", errors="replace"))
            stack.enter_context(redirect_stdout(null_stream))
            stack.enter_context(redirect_stderr(null_stream))
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(use_figure_backend())
            # Allow as much recursion as a worker does, which has none of pytest's or a kernel's frames.
            stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
            sys.setrecursionlimit(sys.getrecursionlimit() + len([*traceback.walk_stack(None)]) + CHECK_FRAME_COUNT)
            stack.callback(setattr, sys, "stdin", sys.stdin)
            stack.callback(setattr, os, "_exit", os._exit)
            sys.stdin, os._exit = io.StringIO(), sys.exit  # type: ignore[assignment]
            self._last_cpu_time = time.process_time()
            stack.enter_context(interrupt_when(self._charge_active_budget, _TimeLimitReached))
            yield

    def _create_namespace(self) -> dict[str, Any]:
        module = sys.modules["submission"] = ModuleType("submission")  # dataclasses look their module up
        module.__file__ = str(Path(self.program.path).resolve())
        module.__name__ = "__main__" if self.program.is_notebook else "submission"
        return vars(module)

    def _charge_active_budget(self) -> bool:
        """Charge the time since the last tick, and return whether the student's code must be interrupted."""
        previous_cpu_time, self._last_cpu_time = self._last_cpu_time, time.process_time()
        budget = self._active_budget
        if budget is None:
            return False
        budget.spent += self._last_cpu_time - previous_cpu_time
        if is_drawing(sys._current_frames().get(self._thread_id)):
            budget.refund_drawing(self._last_cpu_time - previous_cpu_time)
        budget.waited += TICK_SECONDS
        return budget.is_spent and self._active_budget is budget
