"""Grades the labelled answers in `accuracy_batch/`, and reports how often the grade agrees with the label."""

from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.directory import Assignment
from benchmarks.batches import format_rate, grade_fragments, list_fragments
from benchmarks.context import BenchmarkContext
from benchmarks.measure import BenchmarkError
from benchmarks.tables import format_table

BATCH_DIRECTORY = Path(__file__).with_name("accuracy_batch")
METHOD = """The answers are model-labelled, and were written without sight of the checks. Each replaces one question of
the solution. A right answer must earn full marks on every question. A wrong answer is caught if it loses points on its
own question."""


@dataclass(frozen=True)
class Outcome:
    path: Path  # of the fragment, relative to the batch directory
    failed_questions: frozenset[str]

    @property
    def is_labelled_right(self) -> bool:
        return self.path.parts[1] == "right"

    @property
    def agrees_with_label(self) -> bool:
        return not self.failed_questions if self.is_labelled_right else self.path.parent.name in self.failed_questions


def benchmark_accuracy(context: BenchmarkContext, batch_directory: Path = BATCH_DIRECTORY) -> str:
    outcomes = {
        f"`{assignment.name}`": _grade_batch(context, assignment, batch_directory)
        for assignment in context.select_assignments()
    }
    outcomes["all"] = [outcome for group in outcomes.values() for outcome in group]
    table = format_table(
        "Accuracy",
        ["assignment", "right, with full marks", "wrong, caught", "wrong, with points lost on another question"],
        [[name, *_summarize_outcomes(group)] for name, group in outcomes.items()],
        METHOD,
    )
    disagreements = [
        f"- `{outcome.path}` lost points on: {', '.join(sorted(outcome.failed_questions)) or 'no question'}\n"
        for outcome in outcomes["all"]
        if not outcome.agrees_with_label or outcome.failed_questions - {outcome.path.parent.name}
    ]
    return f"{table}\n{''.join(disagreements)}"


def _grade_batch(context: BenchmarkContext, assignment: Assignment, batch_directory: Path) -> list[Outcome]:
    paths = list_fragments(batch_directory, assignment)
    for path in paths:
        if len(path.parts) != 4 or path.parts[1] not in ("right", "wrong"):
            raise BenchmarkError(f"{path} does not match ASSIGNMENT/{{right,wrong}}/QUESTION/NAME.py.")
    return [
        Outcome(path, frozenset(each.id for each in result.questions if each.score != each.max_points))
        for path, result in grade_fragments(context, assignment, batch_directory, paths).items()
    ]


def _summarize_outcomes(outcomes: list[Outcome]) -> list[str]:
    right = [outcome for outcome in outcomes if outcome.is_labelled_right]
    wrong = [outcome for outcome in outcomes if not outcome.is_labelled_right]
    return [
        *(format_rate(sum(outcome.agrees_with_label for outcome in group), len(group)) for group in (right, wrong)),
        str(sum(bool(outcome.failed_questions - {outcome.path.parent.name}) for outcome in wrong)),
    ]
