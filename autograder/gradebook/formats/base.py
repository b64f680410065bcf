"""The interface of a gradebook format, with the defaults that most formats share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from autograder.errors import UsageError
from autograder.gradebook.roster import Match, Roster, RosterColumns
from autograder.gradebook.table import Table
from autograder.gradebook.text import parse_number, split_words
from autograder.intake.submission import Submission

NO_GRADE = ("", "-", "–", "—")
# What may precede the assignment's name in a column's title, as in `HW 1: Polyfit`. A quiz or an exam is another item.
TITLE_LABEL = re.compile(r"(?:(?:hw|homework|assignment|coursework|lab|exercise|problem set|pset|ps|a) )?(?:\d+ )*")


@dataclass(frozen=True)
class ColumnRequest:
    assignment_names: Sequence[str]  # its name and title
    heading: str | None = None  # from --column

    @property
    def names(self) -> Sequence[str]:
        return [self.heading] if self.heading else self.assignment_names


@dataclass(frozen=True)
class GradeColumn:
    index: int  # one past the last column to append one
    maximum: float | None = None  # the assignment's points in the LMS


class GradebookFormat(ABC):
    lms: ClassVar[str] = ""  # as in `Submission.lms`
    separators: ClassVar[str] = ","  # those that the LMS imports
    allows_extra_credit: ClassVar[bool] = True

    def __init__(self, table: Table) -> None:
        self.table = table
        self.roster = self.read_roster()

    @classmethod
    @abstractmethod
    def matches_table(cls, table: Table) -> bool:
        """Whether `table` is this LMS's export."""

    @abstractmethod
    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        """Raise `UsageError` unless the column and its maximum are certain."""

    def read_roster(self) -> Roster:
        return Roster(self.table, RosterColumns.from_headings(self.table))

    def match_submissions(self, submissions: Sequence[Submission]) -> list[Match]:
        return [self.roster.match_person(submission) for submission in submissions]

    def find_import_blocker(self, submissions: Sequence[Submission]) -> str:
        """Return why no grade can be filled in at all, or ""."""
        return ""

    def is_blank(self, cell: str) -> bool:
        return cell in NO_GRADE

    def get_lock_reason(self, line: int, cell: str) -> str:
        """Return why the grade in `cell` must not be changed, or ""."""
        if not self.is_blank(cell) and parse_number(cell) is None:
            return f"it says {cell}"  # excused, not assigned, or a remark
        return ""

    def get_warning(self, submission: Submission, match: Match, line: int, new_grade: float | None) -> str:
        """Return a note under which to list this student, or "". `new_grade` is None if the cell is unchanged."""
        return ""

    def format_comment_cells(self, line: int, format_feedback: Callable[[], str]) -> Mapping[int, str]:
        """Return the new content of the line's feedback cells, by column."""
        return {}

    def select_titled_column(self, titles: Mapping[int, str], request: ColumnRequest) -> int:
        """Choose among the grade columns, given the title of each by index."""
        phrases = set(map(_normalize_title, request.names))
        normalized = {index: _normalize_title(title) for index, title in titles.items()}
        headings = {index: self.table.header[index].strip() for index in titles}
        exact = (
            [index for index, heading in headings.items() if request.heading in (heading, titles[index].strip())]
            or [index for index, title in normalized.items() if _remove_spaces(title) in map(_remove_spaces, phrases)]
            or [index for index, heading in headings.items() if _normalize_title(heading) in phrases]
        )
        partial = [index for index, title in normalized.items() if any(f" {p} " in f" {title} " for p in phrases)]
        if len(exact) == 1:
            return exact[0]
        if not exact and len(partial) == 1 and (request.heading or _is_labelled(normalized[partial[0]], phrases)):
            return partial[0]
        ambiguous = exact or (partial if len(partial) > 1 else [])
        choices = ", ".join(f"`{headings[index]}`" for index in ambiguous or titles)
        advice = f"Choose with --column from: {choices}." if choices else f"Create it in {self.lms} and export again."
        problem = "more than one column for" if ambiguous else "no column named"
        raise UsageError(f"{self.table.path} has {problem} `{request.names[0]}`. {advice}")

    def make_missing_maximum_error(self, column: int, advice: str) -> UsageError:
        heading = self.table.header[column].strip()
        return UsageError(
            f"{self.table.path} does not say how many points `{heading}` is worth, so grades cannot be scaled. {advice}"
        )


def _normalize_title(title: str) -> str:
    return " ".join(part for word in split_words(title) for part in re.findall(r"\d+|\D+", word))


def _remove_spaces(title: str) -> str:
    """Remove the spaces, except those between numbers: 1.1 is not 11."""
    return re.sub(r"(?<!\d) | (?!\d)", "", title)


def _is_labelled(title: str, phrases: set[str]) -> bool:
    return any(title.endswith(phrase) and TITLE_LABEL.fullmatch(title.removesuffix(phrase)) for phrase in phrases)
