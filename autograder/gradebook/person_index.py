"""Looks up people by id or name, in the spellings that sheets use."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.gradebook.table import Table
from autograder.gradebook.text import normalize_key, split_words
from autograder.intake.submission import Submission


class PersonIndex:
    """Each person is an integer. A lookup returns everyone who matches, and never guesses."""

    def __init__(self) -> None:
        self._index: dict[tuple[str, str], set[int]] = defaultdict(set)

    def add_person(self, person: int, ids: Iterable[str], name: str = "") -> None:
        for text in filter(None, map(_normalize_id, ids)):
            self._index["exact", text].add(person)
            self._index["numeric", _strip_zeros(text)].add(person)
            self._index["login", text.partition("@")[0]].add(person)
        # "Doe, Jane", "Jane Doe" and Canvas's "doejane" are rotations of one name.
        words = split_words(name)
        for rotation in range(len(words)):
            self._index["name", "".join(words[rotation:] + words[:rotation])].add(person)

    def find_by_id(self, *ids: str) -> set[int]:
        keys = [key for key in map(_normalize_id, ids) if key]
        return (
            self._find_keys("exact", keys)
            or self._find_keys("numeric", map(_strip_zeros, keys))
            or self._find_keys("login", keys)
        )

    def find_by_local_part(self, *ids: str) -> set[int]:
        """Match the part of an email address before the @ to a login. At another domain, it may be someone else."""
        return self._find_keys("exact", (_normalize_id(text).partition("@")[0] for text in ids if "@" in text))

    def find_by_name(self, name: str) -> set[int]:
        return self._find_keys("name", [normalize_key(name)])

    def _find_keys(self, key_type: str, keys: Iterable[str]) -> set[int]:
        return {person for key in keys for person in self._index.get((key_type, key), ())}


class StudentResolver:
    """Resolves a sheet's `student` cell to one `Submission.student`."""

    def __init__(self, submissions: Sequence[Submission]) -> None:
        self._students = [submission.student for submission in submissions]
        self._student_set = set(self._students)
        self._people = PersonIndex()
        for index, submission in enumerate(submissions):
            ids = [submission.student, submission.lms_id, *submission.ids]
            self._people.add_person(index, ids, submission.name or submission.student)

    def find_students(self, text: str) -> list[str]:
        if text in self._student_set:
            return [text]
        people = self._people
        indexes = people.find_by_id(text) or people.find_by_local_part(text) or people.find_by_name(text)
        return sorted(self._students[index] for index in indexes)

    def resolve_student(self, table: Table, line: int, text: str) -> str:
        students = self.find_students(text)
        if len(students) > 1:
            raise table.make_error(line, f"`{text}` could be {' or '.join(students)}. Write one of those.")
        if not students:
            similar = difflib.get_close_matches(text, self._students, n=1)
            advice = f"Did you mean `{similar[0]}`?" if similar else "Use the `student` column of grades.csv."
            problem = f"there is no submission from `{text}`" if text else "the student is missing"
            raise table.make_error(line, f"{problem}. {advice}")
        return students[0]


def _normalize_id(text: str) -> str:
    """Brightspace prefixes an id with #, and a spreadsheet's text cell may keep its apostrophe."""
    return unicodedata.normalize("NFKC", text).strip().lstrip("#'@").casefold()


def _strip_zeros(text: str) -> str:
    """A spreadsheet drops a number's leading zeros, and pandas appends `.0`."""
    number = re.fullmatch(r"0*(\d+)(\.0+)?", text)
    return number[1] if number else text
