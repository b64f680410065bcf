"""Running the solution once, to decide where each test runs, which tests are broken, and what the limits are."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from autograder.assignment.notebook import NotebookAssignment, SourceNotebook
from autograder.assignment.settings import Limits
from autograder.client.session import reject_callback
from autograder.grading.notebook.analysis import NotebookAnalysis, find_introspection, translate_magics
from autograder.grading.notebook.model import PreparedNotebook, TestId
from autograder.grading.notebook.reference import NotebookReference
from autograder.grading.notebook.run import NotebookRun
from autograder.rpc.messages import CellTestOutcome, RunCellTest
from autograder.runner.cell_runner import CellTestRunner
from autograder.sandbox.session import WorkerSession
from autograder.submission.program import Program
from autograder.submission.timeline import Timeline

# The solution's limits, unless `assignment.toml` sets others. A test with a larger value runs in a worker.
SOLUTION_LIMITS = Limits(question_seconds=120, statement_seconds=120, memory_mb=8192, disk_mb=256, value_mb=16)
# `ru_maxrss` is in bytes on macOS, and in KiB on Linux.
PEAK_MEMORY_MB = f"__import__('resource').getrusage(0).ru_maxrss / {2**20 if sys.platform == 'darwin' else 2**10}"
TIME_FACTOR, LOAD_TIME_FACTOR, MEMORY_FACTOR, VALUE_FACTOR = 5, 2, 3, 4  # of what the solution takes


@dataclass
class ResourceUsage:
    """The most that the solution has needed."""

    test_seconds: float = 0
    statement_seconds: float = 0
    load_seconds: float = 0  # all statements together
    memory_mb: float = 0

    def observe_runner(self, runner: CellTestRunner) -> None:
        session = runner.session
        statement_seconds = [
            session.assignment.settings.limits.statement_seconds * ratio
            for ratio in session.loader.time_ratios.values()
        ]
        self.test_seconds = max(self.test_seconds, runner.slowest_seconds)
        self.statement_seconds = max(self.statement_seconds, *statement_seconds, 0)
        self.load_seconds = max(self.load_seconds, sum(statement_seconds))
        if session.is_running:
            match session.send_request(RunCellTest("cell", PEAK_MEMORY_MB), reject_callback):
                case CellTestOutcome(score=float(memory_mb)):
                    self.memory_mb = max(self.memory_mb, memory_mb)

    def scale_limits(self) -> Limits:
        defaults = Limits()
        statement_seconds = max(TIME_FACTOR * self.statement_seconds, LOAD_TIME_FACTOR * self.load_seconds)
        return Limits(
            question_seconds=_round_up(TIME_FACTOR * self.test_seconds, defaults.question_seconds),
            statement_seconds=_round_up(statement_seconds, defaults.statement_seconds),
            memory_mb=int(_round_up(MEMORY_FACTOR * self.memory_mb, defaults.memory_mb)),
            disk_mb=SOLUTION_LIMITS.disk_mb,
            value_mb=VALUE_FACTOR * SOLUTION_LIMITS.value_mb,
        )


def _round_up(value: float, unit: float) -> float:
    """Return `unit` times a power of two, so that noise in a measurement rarely changes a limit."""
    return unit * 2.0 ** math.ceil(math.log2(max(value / unit, 1)))


def apply_limits(assignment: NotebookAssignment, limits: Limits) -> NotebookAssignment:
    """Return `assignment` with `limits`, except for those that its settings give."""
    explicit = {name: getattr(assignment.settings.limits, name) for name in assignment.explicit_limits}
    return replace(assignment, settings=replace(assignment.settings, limits=replace(limits, **explicit)))


def analyze_notebook(assignment: NotebookAssignment, notebook: SourceNotebook) -> PreparedNotebook:
    questions = (structs.replace(q, tests=tuple(map(translate_magics, q.tests))) for q in notebook.questions)
    notebook = structs.replace(notebook, questions=tuple(questions))
    analysis, settings = NotebookAnalysis(assignment.source, notebook), assignment.settings
    program, alignment = analysis.create_solution()
    files = assignment.read_data_files() | assignment.read_files(assignment.source.student_files)
    in_worker = {
        (question.id, test.name): reason
        for question in notebook.questions
        for test in question.tests
        if (reason := find_introspection(test))
    }
    solution = Timeline(notebook, replace(program, files=files), alignment)
    return PreparedNotebook(
        analysis,
        solution,
        {question.id: NotebookReference(solution, question.id) for question in notebook.questions},
        assignment.public_directory,
        settings.seed if notebook.seed is None else notebook.seed,
        settings.cases,
        in_worker=in_worker,
    )


def validate_against_solution(
    prepared: PreparedNotebook, open_session: Callable[[Program], WorkerSession], usage: ResourceUsage
) -> PreparedNotebook:
    """Skip the handout's demonstrations, unless the solution passes more tests with them."""
    lean = _assign_tests(prepared, open_session, usage)
    if not lean.errors:
        return lean
    full_usage = replace(usage)
    full = _assign_tests(replace(prepared, runs_demonstrations=True), open_session, full_usage)
    if len(full.errors) >= len(lean.errors):
        return lean
    vars(usage).update(vars(full_usage))
    return full


def _assign_tests(
    prepared: PreparedNotebook, open_session: Callable[[Program], WorkerSession], usage: ResourceUsage
) -> PreparedNotebook:
    """Move each test that the solution fails in the grader process to a worker, and note those that fail there too."""

    def find_failures(*, is_in_worker: bool) -> dict[TestId, str]:
        run = NotebookRun(prepared, prepared.solution, open_session, observe_runner=usage.observe_runner)
        outcomes = run.run_tests(prepared.solution.steps, prepared.solution.points, is_in_worker=is_in_worker)
        return {
            (question_id, result.name): f"{result.call}\n{result.message}".strip()
            for question_id, results in outcomes.items()
            for result in results
            if result.outcome != "passed" and not result.partial_score
        }

    shares_globals = any(question.tests[0].style == "cell" for question in prepared.notebook.questions)
    while failures := find_failures(is_in_worker=False):
        reasons = {test_id: f"in the grader process it fails: {details}" for test_id, details in failures.items()}
        prepared = replace(prepared, in_worker={**prepared.in_worker, **reasons})
        if not shares_globals:  # then no remaining test can have relied on one that has moved
            break
    return replace(prepared, errors=find_failures(is_in_worker=True))
