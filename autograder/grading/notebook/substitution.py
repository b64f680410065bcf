"""Trying failed questions again with the solution's answers in place of earlier wrong ones.

The solution's cells enter these runs, so nothing is taken from them but which tests passed.
"""

from dataclasses import dataclass

from autograder.grading.combining import take_verdicts
from autograder.grading.notebook.model import Outcomes, PreparedNotebook
from autograder.grading.notebook.run import NotebookRun, count_passes, has_failure
from autograder.grading.variables import MAX_RETRY_RUNS
from autograder.submission.timeline import Point, TimedStep, Timeline, get_changed_names


@dataclass(frozen=True)
class Exercise:
    """An answer in the solution, with the consecutive questions that test it."""

    question_ids: tuple[str, ...]
    names: frozenset[str]  # that the answer binds or changes


def retry_with_substitutes(run: NotebookRun, outcomes: Outcomes) -> tuple[Outcomes, dict[str, tuple[str, ...]]]:
    """Return the best outcomes, and for each question that gained, the names that the solution supplied."""
    outcomes, substituted_names = dict(outcomes), dict[str, tuple[str, ...]]()
    failed = [e for e in _list_exercises(run.prepared) if _has_failed(e, outcomes)]
    if len(failed) < 2:
        return outcomes, substituted_names
    dependencies = {
        exercise: _find_dependencies(run, exercise, failed[:index]) for index, exercise in enumerate(failed)
    }
    replaced: list[Exercise] = []
    for _ in range(MAX_RETRY_RUNS):
        remaining = [e for e in failed if e not in replaced and _has_failed(e, outcomes)]
        retried = [e for e in remaining if any(other in remaining for other in dependencies[e])]
        if not retried:
            break
        replaced += [exercise for exercise in remaining if exercise not in retried]
        results = run.run_questions(_replace_answers(run, replaced), _list_questions_to_run(run.prepared, retried))
        for exercise in retried:
            names = _list_tested_names(run.prepared, [other for other in dependencies[exercise] if other in replaced])
            for question_id in filter(results.__contains__, exercise.question_ids):
                if _merge_passes(outcomes, question_id, results):
                    substituted_names[question_id] = names
    return outcomes, substituted_names


def _list_exercises(prepared: PreparedNotebook) -> list[Exercise]:
    solution, exercises = prepared.solution, list[Exercise]()
    for question in prepared.notebook.questions:
        steps = [timed for timed in solution.get_steps(*solution.find_section(question.id)) if timed.is_own]
        names = frozenset().union(*(get_changed_names(timed.step.statement) for timed in steps))
        if steps or not exercises:
            exercises.append(Exercise((question.id,), names))
        else:
            exercises[-1] = Exercise((*exercises[-1].question_ids, question.id), exercises[-1].names)
    return exercises


def _has_failed(exercise: Exercise, outcomes: Outcomes) -> bool:
    return any(has_failure(outcomes.get(question_id, [])) for question_id in exercise.question_ids)


def _find_dependencies(run: NotebookRun, exercise: Exercise, earlier: list[Exercise]) -> list[Exercise]:
    """Return those of `earlier` that the student's answer to `exercise` may use. No answer uses none."""
    timeline = run.timeline
    start, end = timeline.find_section(exercise.question_ids[0])
    if not any(timed.is_own for timed in timeline.get_steps(start, end)):
        return []
    names = frozenset().union(*map(run.prepared.analysis.tested_names.__getitem__, exercise.question_ids))
    program = timeline.create_program(timed.step for timed in timeline.get_steps(Point(-1), end))
    read_names = names.union(*(step.statement.reads for step in program.find_required_steps(names)))
    return [other for other in earlier if other.names & read_names]


def _replace_answers(run: NotebookRun, exercises: list[Exercise]) -> list[TimedStep]:
    """Return the student's steps, with the solution's in the sections of `exercises`."""
    timeline, solution = run.timeline, run.prepared.solution
    steps = timeline.steps
    for exercise in exercises:
        start, end = timeline.find_section(exercise.question_ids[0])
        solution_start, solution_end = solution.find_section(exercise.question_ids[0])
        section = solution.get_steps(solution_start, solution_end)
        section = _find_missing_helpers(timeline, solution.get_steps(Point(-1), solution_start), section) + section
        names = frozenset().union(*(get_changed_names(timed.step.statement) for timed in section))
        steps = [timed for timed in steps if not start < timed.point < end or _is_independent(timed, names)]
        steps += [timed._replace(point=start._replace(is_after_test=True)) for timed in section]
    return steps


def _is_independent(timed: TimedStep, names: frozenset[str]) -> bool:
    """Whether this is a student's binding of other names, which their later answers may use."""
    statement = timed.step.statement
    return timed.is_own and bool(statement.binds) and not get_changed_names(statement) & names


def _find_missing_helpers(timeline: Timeline, earlier: list[TimedStep], section: list[TimedStep]) -> list[TimedStep]:
    """Return the solution's `earlier` steps that bind what `section` needs and the student never binds."""
    defined = timeline.program.get_defined_names(stubs=True)
    needed = set().union(*(timed.step.statement.reads for timed in section)) - defined
    helpers = []
    for timed in reversed(earlier):
        if get_changed_names(timed.step.statement) & needed:
            helpers.append(timed)
            needed |= timed.step.statement.reads - defined
    return helpers[::-1]


def _list_questions_to_run(prepared: PreparedNotebook, exercises: list[Exercise]) -> set[str]:
    """A test cell may use the variables of earlier test cells, so those run too."""
    ids = {question_id for exercise in exercises for question_id in exercise.question_ids}
    questions = prepared.notebook.questions
    last_index = max(index for index, question in enumerate(questions) if question.id in ids)
    return ids | {question.id for question in questions[:last_index] if question.tests[0].style == "cell"}


def _list_tested_names(prepared: PreparedNotebook, exercises: list[Exercise]) -> tuple[str, ...]:
    names: set[str] = set()
    for exercise in exercises:
        tested = frozenset().union(*map(prepared.analysis.tested_names.__getitem__, exercise.question_ids))
        names |= exercise.names & tested or exercise.names
    return tuple(sorted(names))


def _merge_passes(outcomes: Outcomes, question_id: str, retry: Outcomes) -> bool:
    """Take the retry's verdicts if they are better, and return whether they were."""
    if count_passes(retry[question_id]) <= count_passes(outcomes[question_id]):
        return False
    outcomes[question_id] = take_verdicts(retry[question_id], outcomes[question_id])
    return True
