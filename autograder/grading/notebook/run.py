"""One run of one program: each question's tests at its point, and again where the answer may have been corrected."""

import re
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field, replace

from msgspec import structs

from autograder.assignment.notebook import CellQuestion, CellTest
from autograder.client.refusals import RefusalLog
from autograder.grading.notebook.model import Outcomes, PreparedNotebook, select_tests
from autograder.grading.notebook.schedule import Schedule, list_test_steps, remove_demonstrations, select_test_steps
from autograder.results import CheckResult, QuestionResult
from autograder.runner.cell_guard import OperationGuard
from autograder.runner.cell_runner import CellTestRunner, InGraderTestRunner, InWorkerTestRunner
from autograder.sandbox.session import WorkerSession
from autograder.submission.program import Program
from autograder.submission.timeline import Point, TimedStep, Timeline, create_steps

OUTPUT_HISTORY_NAMES = frozenset({"_", "Out"})
HYPOTHESIS_PROFILE = "autograder-notebook"


@dataclass(frozen=True)
class NotebookRun:
    prepared: PreparedNotebook
    timeline: Timeline
    open_session: Callable[[Program], WorkerSession]
    hidden: bool = True
    observe_runner: Callable[[CellTestRunner], None] = lambda runner: None  # called before its worker ends
    notes: list[str] = field(default_factory=list)  # what the sandbox refused

    def run_questions(self, steps: list[TimedStep], question_ids: Collection[str]) -> Outcomes:
        """Return the results of the tests of `question_ids`, on the program that consists of `steps`."""
        in_grader = self.run_tests(steps, question_ids, is_in_worker=False)
        in_worker = self.run_tests(steps, question_ids, is_in_worker=True)
        outcomes = {}
        for question in self.prepared.notebook.questions:
            results = {r.name: r for r in (*in_grader.get(question.id, ()), *in_worker.get(question.id, ()))}
            tests = list(select_tests(question, hidden=self.hidden)) if question.id in question_ids else []
            if tests:
                outcomes[question.id] = [results.get(test.name, unknown) for test, unknown in tests]
        return outcomes

    def run_tests(self, steps: list[TimedStep], question_ids: Collection[str], *, is_in_worker: bool) -> Outcomes:
        """Run the tests of one kind. Those that run in a worker get their own, so that no other sees a hidden test."""
        questions = [
            question
            for question in self.prepared.notebook.questions
            if question.id in question_ids and self._has_tests(question, is_in_worker)
        ]
        if not questions:
            return {}
        schedule = self._create_schedule(steps, questions, is_in_worker)
        with self.open_session(schedule.program) as session, _use_test_environment(self.prepared):
            guard = OperationGuard(self.prepared.readable_paths)
            runner = InWorkerTestRunner(session) if is_in_worker else InGraderTestRunner(session, guard)
            outcomes = self._run_in_order(runner, session.refusal_log, schedule, questions, is_in_worker)
            self.observe_runner(runner)
            self.notes.extend(session.refusal_log.build_notes())
        return outcomes

    def _run_in_order(
        self,
        runner: CellTestRunner,
        refusal_log: RefusalLog,
        schedule: Schedule,
        questions: list[CellQuestion],
        is_in_worker: bool,
    ) -> Outcomes:
        prepared, points = self.prepared, self.timeline.points
        last_point = max(points[question.id] for question in questions)
        checkpoints = {
            point: question for question in prepared.notebook.questions if (point := points[question.id]) <= last_point
        }
        for question in questions:
            retry_points = self.timeline.find_retry_points(question, prepared.analysis.tested_names[question.id])
            checkpoints |= dict.fromkeys(retry_points, question)
        outcomes: Outcomes = {}
        for point, question in sorted(checkpoints.items(), key=lambda item: item[0]):
            earlier, bindings = outcomes.get(question.id), prepared.bindings[question.id]
            if earlier is not None and not has_failure(earlier):
                continue
            runner.begin_question(schedule.count_steps_before(point), bindings, prepared.seed)
            checks = tuple(self._run_question(runner, question, is_in_worker, is_selected=question in questions))
            results = list(refusal_log.end_question(QuestionResult(question.id, checks)).checks)
            if results and (
                earlier is None or count_passes(results) > count_passes(earlier) or _is_unanswered(earlier)
            ):
                outcomes[question.id] = results
        return outcomes

    def _run_question(
        self, runner: CellTestRunner, question: CellQuestion, is_in_worker: bool, *, is_selected: bool
    ) -> Iterator[CheckResult]:
        for test, unknown in select_tests(question, hidden=self.hidden):
            if is_selected and self._runs_here(question.id, test.name, is_in_worker):
                yield runner.run_test(self._add_input_history(question, test) if is_in_worker else test, unknown)
            else:
                runner.skip_test(test)

    def _add_input_history(self, question: CellQuestion, test: CellTest) -> CellTest:
        """Bind IPython's `In` if `test` reads it, as one does that runs the previous cell again."""
        if test.style != "cell" or not re.search(r"\b(In|_ih)\[|\b_i\b", test.code):
            return test
        cells = enumerate(self.timeline.cells[: self.timeline.points[question.id].position + 1])
        sources = [
            cell.source
            for position, cell in cells
            if cell.cell_type == "code" and cell.source.strip() and not self.timeline.is_test_cell(position)
        ]
        history = f"In = _ih = {['', *sources, test.code]!r}; _i = In[-2]"
        return structs.replace(test, code=f"{history}\n{test.code}")

    def _runs_here(self, question_id: str, test_name: str, is_in_worker: bool) -> bool:
        test_id = question_id, test_name
        return test_id not in self.prepared.errors and (test_id in self.prepared.in_worker) == is_in_worker

    def _has_tests(self, question: CellQuestion, is_in_worker: bool) -> bool:
        tests = select_tests(question, hidden=self.hidden)
        return any(self._runs_here(question.id, test.name, is_in_worker) for test, _ in tests)

    def _create_schedule(self, steps: list[TimedStep], questions: list[CellQuestion], is_in_worker: bool) -> Schedule:
        prepared, timeline = self.prepared, self.timeline
        tested_names = frozenset().union(*(prepared.analysis.tested_names[question.id] for question in questions))
        if not is_in_worker:  # an import that only the tests use need not be repeated in the worker
            tested_names -= set.intersection(*({*b.trusted} - b.answered_imports for b in prepared.bindings.values()))
        test_steps = list(list_test_steps(timeline, hidden=self.hidden, is_in_worker=is_in_worker))
        read_names = frozenset().union(*(timed.step.statement.reads for timed in steps))
        if is_in_worker:  # a test that runs there makes its own bindings
            own_points = {timeline.points[question.id]._replace(is_after_test=True) for question in questions}
            test_steps = [timed for timed in test_steps if timed.point not in own_points]
            read_names |= tested_names
        steps = [*select_test_steps(timeline, test_steps, read_names), *steps]
        if not prepared.runs_demonstrations:
            steps = remove_demonstrations(timeline, steps, tested_names, keeps_displays=is_in_worker)
        if is_in_worker and tested_names & OUTPUT_HISTORY_NAMES:  # a program's outputs are kept only if it reads them
            steps += [TimedStep(Point(len(timeline.cells) + 1), step) for step in create_steps("the tests", "Out;")]
        schedule = Schedule(timeline, steps)
        if is_in_worker:
            code = "\n".join(test.code for q in questions for test, _ in select_tests(q, hidden=self.hidden))
            paths = [path for path in prepared.analysis.source.test_files if self.hidden or path in code]
            test_files = {path: (prepared.directory / path).read_bytes() for path in paths}
            schedule.program = replace(schedule.program, files=schedule.program.files | test_files)
        return schedule


def has_failure(results: list[CheckResult]) -> bool:
    return any(result.outcome in ("failed", "not started") for result in results)


def count_passes(results: list[CheckResult]) -> tuple[float, int]:
    """Return the points earned and the number of tests passed, by which two attempts are compared."""
    return round(sum(result.score or 0 for result in results), 9), sum(r.outcome == "passed" for r in results)


def _is_unanswered(results: list[CheckResult]) -> bool:
    return all(result.outcome == "not started" for result in results)


@contextmanager
def _use_test_environment(prepared: PreparedNotebook) -> Iterator[None]:
    """Let tests find the assignment's files and modules, and make Hypothesis draw the same cases for everyone."""
    local_modules = prepared.analysis.local_modules - sys.modules.keys()
    with ExitStack() as stack:
        stack.enter_context(chdir(prepared.directory))
        if local_modules:
            stack.callback(_unload_modules, local_modules)  # their state must not carry over to the next student
            stack.callback(setattr, sys, "dont_write_bytecode", sys.dont_write_bytecode)
            stack.callback(sys.path.remove, str(prepared.directory))
            sys.dont_write_bytecode = True
            sys.path.append(str(prepared.directory))
        if prepared.analysis.uses_hypothesis:
            from hypothesis import HealthCheck, Phase, settings

            from autograder.runner.hypothesis_compat import ignore_local_constants

            stack.enter_context(ignore_local_constants())
            stack.callback(settings.load_profile, settings.get_current_profile_name())
            settings.register_profile(
                HYPOTHESIS_PROFILE,
                max_examples=prepared.case_count,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[Phase.explicit, Phase.generate, Phase.shrink],
                print_blob=False,
                report_multiple_bugs=False,
                suppress_health_check=list(HealthCheck),
            )
            settings.load_profile(HYPOTHESIS_PROFILE)
        yield


def _unload_modules(top_level_names: set[str]) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in top_level_names]:
        del sys.modules[name]
