"""Which statements of a program to run, and the requests that run them."""

import marshal
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath

from autograder.assignment.directory import Assignment
from autograder.client.statement_errors import StatementError, StatementLog
from autograder.client.stopped_cells import StoppedCells
from autograder.rpc.exceptions import decode_exception, get_remote_error
from autograder.rpc.failures import (
    PROTOCOL_VIOLATION,
    BannedCall,
    SubmissionFailure,
    WorkerTerminated,
)
from autograder.rpc.messages import (
    BannedFunctionUsed,
    BeginProgram,
    Done,
    PatchFunctions,
    Raised,
    Response,
    RunStatement,
)
from autograder.rpc.value_codec import ValueCodec
from autograder.submission.program import Program, Step

# In multiples of `statement_seconds`. Past the first, only statements that questions need run; past the second, none.
LOAD_TIMEOUT_FACTOR, FINAL_LOAD_TIMEOUT_FACTOR = 3, 8
RESTART_PENALTY = 0.1  # the share of earlier loads' time that counts against a new load, which bounds restarts
SKIPPED = "was not run, after too many statements that hung or crashed."


class ProgramLoader:
    def __init__(self, assignment: Assignment, program: Program, only_variable: str = "") -> None:
        self._assignment, self._program = assignment, program
        self._public_names = [*assignment.outline.names, *assignment.settings.given]
        self.steps = program.select_steps(self._public_names)
        if only_variable:
            required = program.find_required_steps([only_variable])
            self.steps = [step for step in self.steps if step in required]
        self.step_limit = len(self.steps)  # raise it step by step to see the program at several points
        self.time_ratios: dict[Step, float] = {}  # each step's time, in multiples of `statement_seconds`
        self._next_index = 0
        self.log = StatementLog(program)
        self._stopped_cells = StoppedCells()
        self._fatal_steps: set[Step] = set()
        self._load_time_ratio = 0.0  # of the current load, in multiples of `statement_seconds`
        self._total_time_ratio = 0.0  # of all loads

    def build_begin_request(self) -> BeginProgram:
        listings = chain(self._program.listings, *self._program.scripts.values())
        texts = {listing.label: listing.text for listing in listings}
        directory, file_name = self._program.package_directory, PurePosixPath(self._program.path).name
        path_in_package = f"{directory}/{file_name}" if directory else ""
        pure_names = self._assignment.pure_functions
        is_module = bool(self._program.path) and not self._program.is_notebook and not directory
        module_name = self._assignment.name if is_module and self._assignment.check_files.suite_paths else ""
        return BeginProgram(
            texts, self._public_names, pure_names, self._program.is_notebook, path_in_package, module_name
        )

    def build_run_request(self, step: Step, patch: PatchFunctions | None) -> RunStatement:
        # A `try` statement may expect a helper module's import to fail, so it must see the failure.
        tolerates_helper_errors = not step.statement.is_try
        code, execution_count = marshal.dumps(step.statement.code), self._program.execution_counts.get(step, 0)
        return RunStatement(step.label, code, tolerates_helper_errors, patch, execution_count)

    @property
    def has_pending_steps(self) -> bool:
        return self._next_index < self.step_limit

    def begin_load(self) -> None:
        self._next_index, self._load_time_ratio = 0, RESTART_PENALTY * self._total_time_ratio
        self._stopped_cells = StoppedCells()

    def iterate_steps(self) -> Iterator[Step]:
        """Yield the pending steps. Call `record_outcome` for each before taking the next."""
        while self.has_pending_steps:
            step = self.steps[self._next_index]
            self._next_index += 1
            if step in self._fatal_steps:
                self._load_time_ratio += 1
            elif not step.statement.code:
                self.log.record_error(step, None)
            elif not self._has_time_for(step):
                self.log.record_error(step, SKIPPED)
            elif not self._stopped_cells.is_skipped(step):
                yield step

    def record_outcome(
        self, step: Step, outcome: Response | WorkerTerminated, time_ratio: float, *, is_fatal: bool
    ) -> None:
        self.time_ratios[step] = time_ratio
        self._load_time_ratio += time_ratio
        self._total_time_ratio += 1 if is_fatal else time_ratio
        if is_fatal:
            self._fatal_steps.add(step)
        if isinstance(outcome, Done):
            self.log.record_success(step, outcome.helper_errors)
            self._stopped_cells.record_success(step)
        elif error := _to_statement_error(outcome):
            self.log.record_error(step, error)
        if isinstance(outcome, Raised) and outcome.is_deliberate_stop:
            self._stopped_cells.record_stop(step)

    def find_root_cause(self, name: str) -> SubmissionFailure | None:
        return self.log.find_root_cause(name)

    def explain_undefined(self, name: str) -> SubmissionFailure:
        return self.log.explain_undefined(name, is_function=name in self._assignment.outline.parameters)

    def _has_time_for(self, step: Step) -> bool:
        ratio = self._load_time_ratio
        return ratio < LOAD_TIMEOUT_FACTOR or (ratio < FINAL_LOAD_TIMEOUT_FACTOR and step in self.required_steps)

    @cached_property
    def required_steps(self) -> set[Step]:
        if self._program.fixed_steps is not None:  # whoever chose them knows what the checks need
            return set(self.steps)
        return self._program.find_required_steps(self._public_names)


def _to_statement_error(outcome: Response | WorkerTerminated) -> StatementError | None:
    match outcome:
        case WorkerTerminated():
            return str(outcome)
        case BannedFunctionUsed(name):
            return BannedCall.from_name(name)
        case Raised(exception):
            try:
                return get_remote_error(decode_exception(exception, ValueCodec()))
            except Exception:
                return PROTOCOL_VIOLATION
    return None
