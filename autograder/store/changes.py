"""The scores that the last `grade` command changed."""

from dataclasses import dataclass

from autograder.results import Result
from autograder.store.record import ClassRecord

type Scores = dict[str, float | None]  # by question id or adjustment label


@dataclass(frozen=True, slots=True)
class ScoreChange:
    student: str
    question: str
    old: float | None
    new: float | None


def collect_scores(result: Result) -> Scores:
    """Return every term of the total. A written question that is worth nothing is not one."""
    scores = {question.id: question.score for question in result.questions}
    scores |= {written.id: written.score for written in result.written if written.max_points}
    for adjustment in result.applied_adjustments:
        scores[adjustment.label] = round((scores.get(adjustment.label) or 0) + adjustment.points, 6)
    return scores


def load_changes(record: ClassRecord) -> list[ScoreChange]:
    return record.load_property("changes", list[ScoreChange]) or []


def save_changes(record: ClassRecord, old_scores: dict[str, Scores], new_scores: dict[str, Scores]) -> None:
    """Record the differences for the students who are in both mappings.

    If the previous command died before it reported its changes, they are included.
    """
    if record.load_property("has_unreported_changes", bool):
        for change in load_changes(record):
            old_scores.get(change.student, {})[change.question] = change.old
    changes = [
        ScoreChange(student, question, old.get(question), new.get(question))
        for student, new in new_scores.items()
        if (old := old_scores.get(student, new)) != new
        for question in new | old
        if old.get(question) != new.get(question)
    ]
    record.save_property("changes", changes)
    record.save_property("has_unreported_changes", bool(changes) or None)


def mark_changes_reported(record: ClassRecord) -> None:
    record.save_property("has_unreported_changes", None)
