"""Class statistics for the report, independent of its layout."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.analysis.failures import FailureGroup, Member, group_failures
from autograder.results import CheckResult, Outcome, QuestionResult, Result, WrittenResult, sum_points


class ReportRow(NamedTuple):
    student: str
    name: str
    file_stem: str  # of the student's page in feedback/
    result: Result


def get_outcome(question: QuestionResult) -> Outcome:
    failure = question.first_failure
    return failure.outcome if failure else "passed"


def sum_code_score(result: Result) -> float | None:
    """Sum the checked questions only, so that the score is known before written answers are marked."""
    return sum_points(question.score for question in result.questions)


def sum_code_max_points(result: Result) -> float | None:
    return sum_points(question.max_points for question in result.questions)


class PassRate(NamedTuple):
    """The student count for each outcome. The outcome "error" is not counted."""

    passed: int
    failed: int
    not_started: int

    @classmethod
    def from_outcomes(cls, outcomes: Sequence[Outcome]) -> PassRate:
        return cls(outcomes.count("passed"), outcomes.count("failed"), outcomes.count("not started"))

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def percent(self) -> int:
        """The rounded pass rate. It is 0 only if no student passed, and 100 only if all did."""
        percent = round(100 * self.passed / self.total)
        return percent if self.passed in (0, self.total) else min(max(percent, 1), 99)


@dataclass(frozen=True)
class Mistake:
    question: str
    name: str
    hint: str
    rows: list[ReportRow] = field(default_factory=list)


class QuestionSummary(NamedTuple):
    id: str
    max_points: float
    rate: PassRate
    checks: list[tuple[CheckResult, PassRate]]
    most_failed_title: str  # the title of the check that most students fail first
    mistakes: list[Mistake]  # most frequent first
    groups: list[FailureGroup]  # of the students who started it, largest first

    @property
    def members_by_symptom(self) -> list[list[Member]]:
        """The most frequent symptom first."""
        return sorted((each for group in self.groups for each in group.members_by_symptom), key=len, reverse=True)


class Distribution(NamedTuple):
    scores: list[float]
    max_points: float
    code_only: bool

    @property
    def median(self) -> float:
        return round(statistics.median(self.scores), 2)

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.scores), 1)

    @property
    def bins(self) -> list[int]:
        """Student counts for each tenth of `max_points`, then for full marks."""
        tenths = Counter(min(max(int(round(10 * score / self.max_points, 6)), 0), 10) for score in self.scores)
        return [tenths[tenth] for tenth in range(11)]


class ClassSummary:
    def __init__(self, rows: Sequence[ReportRow]) -> None:
        # Every result lists the assignment's questions and checks in the same order.
        columns = zip(*(row.result.questions for row in rows), strict=True)
        self.questions = [_summarize_question(answers, rows) for answers in columns]
        self.hardest = sorted((q for q in self.questions if q.rate.failed), key=lambda q: -q.rate.failed)
        self.least_started = max(self.questions, key=lambda q: q.rate.not_started, default=None)
        self.mistakes = sorted((m for q in self.questions for m in q.mistakes), key=lambda m: -len(m.rows))

        # One broken check can affect the whole class, so rows are grouped by status, message and log.
        self.ungraded: dict[tuple[str, str, str], list[ReportRow]] = defaultdict(list)
        self.written: dict[str, list[tuple[ReportRow, WrittenResult]]] = defaultdict(list)
        self.unmarked: dict[str, list[ReportRow]] = defaultdict(list)
        self.stale_marks: dict[str, list[ReportRow]] = defaultdict(list)
        self.written_columns: dict[str, float] = {}  # maximum points by id
        for row in rows:
            result = row.result
            if result.requires_review or result.staff_log:
                self.ungraded[result.status, result.message, result.staff_log].append(row)
            for written in result.written:
                self._add_written_answer(row, written)
            for question in result.all_questions:
                if question.has_stale_mark:
                    self.stale_marks[question.id].append(row)

        self.notes = _group_by_note(rows)
        self.graded_count = sum(row.result.status == "graded" for row in rows)
        self.distribution = _compute_distribution([row.result for row in rows], code_only=bool(self.unmarked))
        self.has_adjustments = any(row.result.applied_adjustments for row in rows)

    def _add_written_answer(self, row: ReportRow, written: WrittenResult) -> None:
        if written.max_points or written.override is not None:
            self.written_columns[written.id] = written.max_points
        if row.result.status == "graded" or written.answer:
            self.written[written.id].append((row, written))
        if written.score is None and (written.answer or not row.result.requires_review):  # else listed as ungraded
            self.unmarked[written.id].append(row)


def _summarize_question(answers: Sequence[QuestionResult], rows: Sequence[ReportRow]) -> QuestionSummary:
    first = answers[0]
    columns = zip(*(answer.checks for answer in answers), strict=True)
    checks = [(column[0], PassRate.from_outcomes([check.outcome for check in column])) for column in columns]
    title_counts = Counter(
        failure.title for answer in answers if (failure := answer.first_failure) and failure.outcome == "failed"
    )
    mistakes: dict[str, Mistake] = {}
    for row, answer in zip(rows, answers, strict=True):
        if answer.mistake:
            mistakes.setdefault(answer.mistake, Mistake(first.id, answer.mistake, answer.hint)).rows.append(row)
    groups = group_failures(zip((row.student for row in rows), answers, strict=True))
    return QuestionSummary(
        id=first.id,
        max_points=first.max_points,
        rate=PassRate.from_outcomes([get_outcome(answer) for answer in answers]),
        checks=checks,
        most_failed_title=max(title_counts, key=title_counts.__getitem__, default=""),
        mistakes=sorted(mistakes.values(), key=lambda mistake: -len(mistake.rows)),
        groups=[group for group in groups if group.symptom.category != "not started"],
    )


def _compute_distribution(results: Sequence[Result], *, code_only: bool) -> Distribution | None:
    """With `code_only`, written questions are excluded from every score."""
    scored = [
        (score, result)
        for result in results
        if (score := sum_code_score(result) if code_only else result.total) is not None
    ]
    if not scored:
        return None
    first = scored[0][1]
    max_points = sum_code_max_points(first) if code_only else first.max_points
    return Distribution([score for score, _ in scored], max_points, code_only) if max_points else None


def _group_by_note(rows: Sequence[ReportRow]) -> dict[str, list[ReportRow]]:
    """Return the rows that lost marks, by note. A note may name a cause that is not the student's mistake."""
    rows_by_note = defaultdict(list)
    for row in rows:
        if row.result.status == "graded" and any(question.first_failure for question in row.result.questions):
            for note in dict.fromkeys(row.result.notes):
                rows_by_note[note].append(row)
    return dict(sorted(rows_by_note.items(), key=lambda item: -len(item[1])))
