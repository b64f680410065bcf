"""The record of one graded submission. Every renderer reads this and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograder.errors import RejectionStatus

Outcome = Literal["passed", "failed", "not started", "error"]
# Why a check failed before the code gave a result: a limit or a crash, or a missing definition.
Interruption = Literal["", "terminated", "undefined"]
Status = Literal["graded", "grader error"] | RejectionStatus


def sum_points(points: Iterable[float | None]) -> float | None:
    """The sum, which is unknown if any part is."""
    parts = list(points)
    known = [part for part in parts if part is not None]
    return round(sum(known), 6) if len(known) == len(parts) else None


@dataclass(frozen=True, slots=True)
class SourceLocation:
    label: str  # a `Listing.label`, or the file name of a helper module
    line_number: int
    function_name: str = ""  # empty at the top level
    source_line: str = ""


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    title: str
    points: float
    hidden: bool
    outcome: Outcome  # "error": the check is broken or was never run, so its score is not known
    call: str = ""  # Python that the student can paste to see the failure
    message: str = ""  # continues the call: "returned 3, but ..."
    actual: str = ""  # the value that the call returned, formatted, if the check compared one
    expected: str = ""  # the value or kind of value that the check required
    exception: str = ""  # the type name of the exception that the student's code raised
    location: SourceLocation | None = None  # the student's line that raised it
    figure: str = ""  # what the student's code drew, as a PNG image in Base64
    partial_score: float | None = None  # if the check does not simply earn all of its points or none
    interruption: Interruption = ""
    actual_role: str = ""  # what `actual` is, unless it is the call's whole result: "the first weight"

    @property
    def score(self) -> float | None:
        if self.partial_score is not None and self.outcome != "error":
            return self.partial_score
        return {"passed": self.points, "error": None}.get(self.outcome, 0)


@dataclass(frozen=True, slots=True)
class QuestionResult:
    id: str
    checks: tuple[CheckResult, ...]
    mistake: str = ""  # the name of the known mistake that the answer behaves like
    hint: str = ""
    substituted_names: tuple[str, ...] = ()  # earlier functions that the reference replaced for this score
    override: float | None = None  # the instructor's own mark, which replaces the checks' score
    comment: str = ""
    has_stale_mark: bool = False  # the answer has changed since a person marked it
    cell_numbers: tuple[int, ...] = ()  # the answer's cells, from 1, if `id` names no definition
    file: str = ""  # the notebook that holds them, if not `Result.file`; its listings are labelled "cell 7 of NAME"
    fingerprint: str = ""  # equal for wrong answers that behave alike on a fixed set of calls; empty if unknown

    @property
    def score(self) -> float | None:
        return sum_points(check.score for check in self.checks) if self.override is None else self.override

    @property
    def max_points(self) -> float:
        return round(sum(check.points for check in self.checks), 6)

    @property
    def first_failure(self) -> CheckResult | None:
        """The one failure to tell the student about."""
        return next((check for check in self.checks if check.outcome != "passed"), None)


@dataclass(frozen=True, slots=True)
class WrittenResult:
    id: str
    prompt: str
    max_points: float
    answer: str = ""
    override: float | None = None
    comment: str = ""
    has_stale_mark: bool = False  # the answer has changed since a person marked it
    file: str = ""  # the submitted file that holds the answer
    cell_numbers: tuple[int, ...] = ()  # the answer's cells, from 1, if `file` is a notebook

    @property
    def score(self) -> float | None:
        """Unknown until a person marks it, unless it is worth nothing."""
        return 0 if self.override is None and not self.max_points else self.override


@dataclass(frozen=True, slots=True)
class Listing:
    """A piece of the student's own code: a module, or one cell."""

    label: str
    text: str
    is_handout: bool = False  # the student has not changed it


@dataclass(frozen=True, slots=True)
class Lateness:
    days: int | None  # started days past the due date; None if the LMS says only that it is late
    penalty_fraction: float = 0

    def deduct_penalty(self, score: float) -> float:
        return round(score * (1 - self.penalty_fraction), 6)

    def describe(self) -> str:
        duration = "" if self.days is None else f"{self.days} {'day' if self.days == 1 else 'days'} "
        penalty = f", which costs {100 * self.penalty_fraction:g}% of the score" if self.penalty_fraction else ""
        return f"Handed in {duration}late{penalty}."


@dataclass(frozen=True, slots=True)
class Adjustment:
    """A change to the total that belongs to no question."""

    label: Literal["late penalty", "adjustment", "bonus"]  # only a bonus can raise the total above the maximum
    points: float
    comment: str = ""


@dataclass(frozen=True, slots=True)
class Result:
    status: Status
    questions: tuple[QuestionResult, ...]  # all of them, whatever the status
    written: tuple[WrittenResult, ...] = ()
    message: str = ""  # why the status is not "graded"; fit for the student
    notes: tuple[str, ...] = ()  # fit for the student
    file: str = ""  # the one that was graded
    code: tuple[Listing, ...] = ()
    staff_log: str = ""  # tracebacks of grader errors, which may quote hidden checks
    lateness: Lateness | None = None
    adjustments: tuple[Adjustment, ...] = ()  # as the instructor entered them; see `applied_adjustments`

    @property
    def all_questions(self) -> tuple[QuestionResult | WrittenResult, ...]:
        return (*self.questions, *self.written)

    @property
    def scores(self) -> dict[str, float | None]:
        """The score of each question by id, written questions included."""
        return {q.id: q.score for q in self.questions} | {w.id: w.score for w in self.written}

    @property
    def pending_questions(self) -> list[str]:
        """The ids of the questions that have no score. `total` is None if and only if there are any."""
        return [question_id for question_id, score in self.scores.items() if score is None]

    @property
    def subtotal(self) -> float | None:
        return sum_points([*(q.score for q in self.questions), *(w.score for w in self.written)])

    @property
    def total(self) -> float | None:
        return sum_points([self.subtotal, *(adjustment.points for adjustment in self.applied_adjustments)])

    @property
    def applied_adjustments(self) -> list[Adjustment]:
        """The late penalty, the adjustments and the bonuses, each with the points that it adds to `subtotal`."""
        if not (self.lateness or self.adjustments):
            return []
        if (score := self.subtotal) is None:
            return list(self.adjustments)
        applied = []
        if self.lateness and self.lateness.penalty_fraction:
            penalty = round(self.lateness.deduct_penalty(score) - score, 6)
            applied.append(Adjustment("late penalty", penalty, self.lateness.describe()))
        applied += [adjustment for adjustment in self.adjustments if adjustment.label != "bonus"]
        # The adjustments are limited together, so that their order does not matter.
        adjusted = score + sum(adjustment.points for adjustment in applied)
        if excess := round(adjusted - min(max(adjusted, 0), max(score, self.max_points)), 6):
            applied.append(Adjustment("adjustment", -excess, "Adjustments keep the total between 0 and the maximum."))
        return applied + [adjustment for adjustment in self.adjustments if adjustment.label == "bonus"]

    @property
    def max_points(self) -> float:
        return round(sum(q.max_points for q in self.questions) + sum(w.max_points for w in self.written), 6)

    @property
    def requires_review(self) -> bool:
        """It could not be graded, and the instructor has not yet marked what is missing."""
        return self.status != "graded" and any(question.score is None for question in self.questions)

    def sum_known_points(self) -> float:
        """What the checks that reached a verdict gave."""
        return round(sum(check.score or 0 for question in self.questions for check in question.checks), 6)
