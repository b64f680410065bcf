"""Each question's rubric. Marks refer to its items by id, so editing an item rescores everyone who has it."""

import sqlite3
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from autograder.results import QuestionResult, Result, WrittenResult, sum_points

type Question = QuestionResult | WrittenResult
type Rubrics = Mapping[str, Rubric]  # by question id
type BaseScore = Literal["auto", "zero", "full"]  # "auto" is the checks' score, and 0 for a written question


@dataclass(frozen=True, slots=True)
class RubricItem:
    id: str
    points: float  # negative for a deduction
    description: str

    def format(self) -> str:
        return f"{self.description} ({self.points:+g})" if self.points else self.description


@dataclass(frozen=True, slots=True)
class Rubric:
    items: tuple[RubricItem, ...] = ()
    base_score: BaseScore = "auto"  # what the items' points are added to
    max_points: float | None = None  # replaces a written question's own value
    replaced_max_points: float = 0  # that own value; if the assignment changes it, the assignment takes precedence
    revision: int = field(default=0, compare=False)

    def select_items(self, item_ids: Container[str]) -> list[RubricItem]:
        """Marks keep the ids of deleted items, so that undoing the deletion restores their scores."""
        return [item for item in self.items if item.id in item_ids]

    def get_max_points(self, question: Question) -> float:
        """`question` is as the grader returned it."""
        if self.max_points is None or question.max_points != self.replaced_max_points:
            return question.max_points
        return self.max_points

    def compute_points(self, question: Question, item_ids: Container[str]) -> float | None:
        """Return a score from 0 to the maximum, or None if no item applies or the base score is unknown."""
        items = self.select_items(item_ids)
        checks = question.checks if isinstance(question, QuestionResult) else ()
        base_scores = {"auto": sum_points(check.score for check in checks), "zero": 0, "full": question.max_points}
        total = sum_points([base_scores[self.base_score], *(item.points for item in items)])
        return min(max(total, 0), question.max_points) if items and total is not None else None


EMPTY_RUBRIC = Rubric()


def apply_max_points(result: Result, rubrics: Rubrics) -> Result:
    """Give the written questions the points that were set in the marking app."""
    written = (replace(w, max_points=rubrics.get(w.id, EMPTY_RUBRIC).get_max_points(w)) for w in result.written)
    return replace(result, written=tuple(written))


def save_rubric(connection: sqlite3.Connection, question_id: str, rubric: Rubric, edit_id: int) -> None:
    values = question_id, msgspec.json.encode(replace(rubric, revision=0)), edit_id
    connection.execute("INSERT INTO rubrics (question, rubric, edit_id) VALUES (?, ?, ?)", values)


def load_rubrics(connection: sqlite3.Connection) -> dict[str, Rubric]:
    rows = connection.execute("SELECT question, max(revision), rubric FROM rubrics GROUP BY question")
    return {question_id: _decode_rubric(revision, data) for question_id, revision, data in rows}


def load_rubric_history(connection: sqlite3.Connection, question_id: str) -> dict[int, Rubric]:
    """Return every revision of one rubric by the id of its edit, oldest first."""
    query = "SELECT edit_id, revision, rubric FROM rubrics WHERE question = ? ORDER BY revision"
    return {edit_id: _decode_rubric(*columns) for edit_id, *columns in connection.execute(query, [question_id])}


def _decode_rubric(revision: int, data: bytes) -> Rubric:
    return replace(msgspec.json.decode(data, type=Rubric), revision=revision)
