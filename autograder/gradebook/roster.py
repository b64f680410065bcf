"""The people on a gradebook's rows, and the rows that each submission belongs to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.person_index import PersonIndex
from autograder.gradebook.table import Table
from autograder.gradebook.text import normalize_key
from autograder.intake.submission import Submission

# Patterns of normalized headings. A bare "No." only numbers the rows.
GITHUB_HEADING = r"github(user(name)?|login|handle|account|name)?"
ID_HEADING = (
    r"(student|user|sis|sisuser|sislogin|login|net|canvas|orgdefined|integration|university)?(id|number|(?<!^)no)"
    rf"|idnumber|sid|uid|identifi(er|ant|cador)|(student|user)?(username|login|email(address)?)|user|{GITHUB_HEADING}"
)
FULL_NAME_HEADING = r"(student|full|display|sortable)?name|students?"
NAME_PART_HEADING = r"(last|family|sur|first|given|fore)name"
GROUP_HEADING = r"(gro?upp?[eo]?|team)(name)?"


@dataclass(frozen=True)
class RosterColumns:
    names: Sequence[int]
    ids: Sequence[int]
    groups: Sequence[int]
    lms_id: int | None = None  # holds the same number as the LMS's download

    @classmethod
    def from_headings(cls, table: Table, lms_id: int | None = None) -> RosterColumns:
        name_parts = table.find_columns(NAME_PART_HEADING)
        names = name_parts if len(name_parts) > 1 else table.find_columns(FULL_NAME_HEADING)[:1]
        ids = [column for column in table.find_columns(ID_HEADING) if column != lms_id]
        return cls(names, ids, table.find_columns(GROUP_HEADING), lms_id)


@dataclass(frozen=True)
class Student:
    name: str
    ids: tuple[str, ...]
    lms_id: str

    def __str__(self) -> str:
        identifier = next((text for text in (*self.ids, self.lms_id) if text and text != self.name), "")
        return f"{self.name} ({identifier})" if self.name and identifier else self.name or identifier


@dataclass(frozen=True)
class Match:
    lines: frozenset[int]
    method: Literal["id", "name", "group"]

    @property
    def is_unambiguous(self) -> bool:
        return len(self.lines) == 1 or self.method == "group"


class Roster:
    def __init__(self, table: Table, columns: RosterColumns, skipped_line: int | None = None) -> None:
        self.students: dict[int, Student] = {}  # by line
        self.name_columns = columns.names
        self.people, self.lms_ids, self._github_users = PersonIndex(), PersonIndex(), PersonIndex()
        self._groups: dict[str, set[int]] = defaultdict(set)
        github_columns = table.find_columns(GITHUB_HEADING) or columns.ids
        for line, row in table.rows.items():
            cells = [cell.strip() for cell in row]
            student = Student(
                name=" ".join(cells[column] for column in columns.names).strip(),
                ids=tuple(cells[column] for column in columns.ids if cells[column]),
                lms_id="" if columns.lms_id is None else re.sub(r"^\D+", "", cells[columns.lms_id]),
            )
            if str(student) and line != skipped_line:
                self.students[line] = student
                self.people.add_person(line, student.ids, student.name)
                self.lms_ids.add_person(line, [student.lms_id])
                self._github_users.add_person(line, [cells[column] for column in github_columns])
                for column in columns.groups:
                    self._groups[normalize_key(cells[column])].add(line)
        self._groups.pop("", None)

    def match_lms_id(self, submission: Submission, is_own_id: bool = True) -> Match:
        """The LMS's own number decides: a namesake with another number is another person."""
        lines = self.lms_ids.find_by_id(submission.lms_id) if is_own_id else set()
        group = self._match_group(submission)
        is_group = group.lines and not lines & self.people.find_by_name(submission.name)
        return group if is_group else Match(frozenset(lines), "id")

    def match_person(self, submission: Submission) -> Match:
        """Match by id, then by group, then by name."""
        group = self._match_group(submission)
        lines = self.people.find_by_id(submission.student, *submission.ids)
        if not submission.lms:
            lines |= self.lms_ids.find_by_id(submission.student)
        if lines:  # ambiguous if a group has the same number
            return Match(frozenset(lines) | group.lines, "id")
        # Another system's number, or an address at another domain, may be anyone's here: the name must agree.
        namesakes = self.people.find_by_name(submission.name or submission.student)
        candidates = self.people.find_by_id(submission.lms_id)
        candidates |= self.people.find_by_local_part(submission.student, *submission.ids)
        if lines := {n for n in candidates if n in namesakes or not (self.students[n].name and submission.name)}:
            return Match(frozenset(lines), "id")
        if _has_email(submission.ids):  # it did not match, so a namesake with another address is someone else
            namesakes = {line for line in namesakes if not _has_email(self.students[line].ids)}
        return group if group.lines else Match(frozenset(namesakes), "name")

    def match_repositories(self, directory_names: Sequence[str], assignment_names: Sequence[str]) -> dict[str, Match]:
        """Match `ASSIGNMENT-username` directories. Both parts may contain hyphens, so all must share one prefix."""
        by_prefix: dict[str, dict[str, Match]] = defaultdict(dict)
        for name in directory_names:
            for prefix, match in self._split_repository_name(name):
                by_prefix[prefix][name] = match
        known_keys = set(map(normalize_key, assignment_names))
        prefix_counts = Counter(name[: hyphen.start()] for name in directory_names for hyphen in re.finditer("-", name))
        prefixes = [prefix for prefix in by_prefix if normalize_key(prefix) in known_keys] or [
            prefix for prefix in by_prefix if prefix_counts[prefix] > max(1, len(directory_names) / 2)
        ]
        best = max(prefixes, key=lambda prefix: (prefix_counts[prefix], len(by_prefix[prefix])), default=None)
        return {} if best is None else by_prefix[best]

    def _split_repository_name(self, name: str) -> Iterator[tuple[str, Match]]:
        for hyphen in re.finditer("-", name):
            prefix, owner = name[: hyphen.start()], name[hyphen.end() :]
            if lines := self._github_users.find_by_id(owner):
                yield prefix, Match(frozenset(lines), "id")
            elif lines := self._groups.get(normalize_key(owner), set()):
                yield prefix, Match(frozenset(lines), "group")

    def _match_group(self, submission: Submission) -> Match:
        return Match(frozenset(self._groups.get(normalize_key(submission.name or submission.student), ())), "group")


def assign_lines(matches: Sequence[Match]) -> dict[int, int]:
    """Return, by line, the index of the match that owns it. A line with equally strong matches has no owner."""
    candidates: dict[int, list[int]] = defaultdict(list)
    for index, match in enumerate(matches):
        for line in match.lines if match.is_unambiguous else ():
            candidates[line].append(index)
    strongest = {
        line: [index for index in indexes if matches[index].method != "name"] or indexes
        for line, indexes in candidates.items()
    }
    return {line: indexes[0] for line, indexes in strongest.items() if len(indexes) == 1}


def _has_email(ids: Sequence[str]) -> bool:
    return any("@" in text for text in ids)
