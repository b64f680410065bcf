"""The session of a student's local check, which fails where a worker would, and with the same explanation."""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, override

from autograder.assignment.directory import Assignment
from autograder.client.local import LocalSession
from autograder.client.local_refusals import LocalRefusalGuard
from autograder.client.refusals import RefusalLog
from autograder.client.session import CallbackHandler, TimeBudget
from autograder.client.timeouts import build_termination
from autograder.results import SourceLocation
from autograder.rpc.failures import WorkerTerminated
from autograder.rpc.messages import Call, Request, Response, RunStatement
from autograder.submission.program import Program


class StudentSession(LocalSession):
    """Use it inside `isolate_student_code`, once, in the thread that created it."""

    def __init__(
        self, assignment: Assignment, program: Program | None = None, namespace: dict[str, Any] | None = None
    ) -> None:
        super().__init__(assignment, program, namespace)
        directory = assignment.public_directory
        self._refusal_guard = LocalRefusalGuard([directory, Path.cwd()], _list_data_paths(assignment))
        self.refusal_log = RefusalLog(self._refusal_guard.pop_refusals)
        self._timeout_locations: list[SourceLocation] = []

    @override
    @contextmanager
    def isolate_student_code(self) -> Iterator[None]:
        exit_process = os._exit
        with ExitStack() as stack:
            stack.enter_context(closing(self._refusal_guard))
            stack.enter_context(super().isolate_student_code())
            os._exit = partial(_exit_if_forked, os.getpid(), exit_process)  # type: ignore[assignment]
            if self.program.path:
                _enable_process_pools(stack)
            yield

    @override
    def _create_namespace(self) -> dict[str, Any]:
        namespace = super()._create_namespace()
        if self.program.is_notebook:  # pickle looks its functions up under this name
            sys.modules["__main__"] = sys.modules["submission"]
        return namespace

    @override
    def exchange(self, request: Request, handle_callback: CallbackHandler, budget: TimeBudget) -> Response:
        if isinstance(request, Call) and request.fixtures and request.fixtures.directory:
            tmp_path = Path(request.fixtures.directory)
            self._refusal_guard.add_own_directory(str(Path(os.environ.get("TMPDIR", tmp_path.parent), tmp_path.name)))
        if not budget.is_spent:
            self._timeout_locations = []
        try:
            with self._refusal_guard.enforce():
                return super().exchange(request, handle_callback, budget)
        except WorkerTerminated as termination:
            raise build_termination(str(termination), self._timeout_locations) from None
        finally:
            if isinstance(request, RunStatement):
                self.refusal_log.end_statement()

    @override
    def _charge_active_budget(self) -> bool:
        is_due = super()._charge_active_budget()
        if is_due and not self._timeout_locations:
            stack = traceback.walk_stack(sys._current_frames()[self._thread_id])
            # Beyond `exchange` are the check and the cell that started it, which look like the student's code.
            frames = takewhile(lambda entry: entry[0].f_code is not StudentSession.exchange.__code__, stack)
            locations = (self._server.namespace.locate_innermost_line([frame]) for frame in frames)
            self._timeout_locations = [location for location in locations if location]
        return is_due


def _exit_if_forked(checker_pid: int, exit_process: Callable[[int], object], status: int) -> None:
    """Replaces `os._exit`, which must not end the checker, but is how a child of `multiprocessing` ends."""
    if os.getpid() == checker_pid:
        sys.exit(status)
    exit_process(status)


def _enable_process_pools(stack: ExitStack) -> None:
    """A spawned child could not import the program, which was not loaded as a module. A forked child has it."""
    stack.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
    if sys.platform != "win32":
        stack.callback(multiprocessing.set_start_method, multiprocessing.get_start_method(allow_none=True), force=True)
        multiprocessing.set_start_method("fork", force=True)


def _list_data_paths(assignment: Assignment) -> list[Path]:
    return [path for pattern in assignment.settings.data for path in assignment.public_directory.glob(pattern)]
