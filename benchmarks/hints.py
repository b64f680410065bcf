"""Grades the labelled answers in `hint_batch/`, and reports how many get the hint of the mistake that they make."""

from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.directory import Assignment
from autograder.grading.answer_key import AnswerKey
from autograder.results import QuestionResult
from benchmarks.batches import format_rate, grade_fragments, list_fragments
from benchmarks.context import BenchmarkContext
from benchmarks.measure import BenchmarkError
from benchmarks.tables import format_table

BATCH_DIRECTORY = Path(__file__).with_name("hint_batch")
METHOD = """The answers are model-labelled, and were written from each known mistake's name and hint, without sight of
its code. Each replaces one question of the solution."""


@dataclass(frozen=True)
class HintOutcome:
    path: Path  # of the fragment, relative to the batch directory
    expected_hint: str
    result: QuestionResult

    @property
    def has_expected_hint(self) -> bool:
        return self.result.hint == self.expected_hint

    def describe(self) -> str:
        if self.result.hint:
            return f"got the hint of `{self.result.mistake}`"
        return "got no hint" if self.result.first_failure else "passed every check"


def benchmark_hints(context: BenchmarkContext, batch_directory: Path = BATCH_DIRECTORY) -> str:
    outcomes = {
        f"`{assignment.name}`": _grade_batch(context, assignment, batch_directory)
        for assignment in context.select_assignments()
    }
    outcomes["all"] = [outcome for group in outcomes.values() for outcome in group]
    table = format_table(
        "Hints",
        ["assignment", "its mistake's hint", "no hint", "another hint"],
        [[name, *_summarize_outcomes(group)] for name, group in outcomes.items()],
        METHOD,
    )
    misses = [f"- `{each.path}` {each.describe()}\n" for each in outcomes["all"] if not each.has_expected_hint]
    return f"{table}\n{''.join(misses)}"


def _grade_batch(context: BenchmarkContext, assignment: Assignment, batch_directory: Path) -> list[HintOutcome]:
    paths = list_fragments(batch_directory, assignment)
    hints = {
        Path(assignment.name, known.question, f"{known.name}.py"): known.hint
        for known in AnswerKey(assignment).known_answers
        if known.hint
    }
    for path in paths:
        if path not in hints:
            raise BenchmarkError(f"{path} does not match ASSIGNMENT/QUESTION/NAME.py for a known mistake with a hint.")
    return [
        HintOutcome(path, hints[path], question)
        for path, result in grade_fragments(context, assignment, batch_directory, paths).items()
        for question in result.questions
        if question.id == path.parent.name
    ]


def _summarize_outcomes(outcomes: list[HintOutcome]) -> list[str]:
    expected_count = sum(outcome.has_expected_hint for outcome in outcomes)
    missing_count = sum(not outcome.result.hint for outcome in outcomes)
    other_count = len(outcomes) - expected_count - missing_count
    return [format_rate(expected_count, len(outcomes)), str(missing_count), str(other_count)]
