"""The order in which a question's answers are marked, and which students each mark goes to."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Collection, Container, Hashable
from itertools import chain

type GroupKey = tuple[float, str]  # groups are marked in the order of their keys
type StudentSet = dict[str, None]  # ordered


class AnswerQueue:
    """Groups of students. Each group is divided into sets that share one mark, and a save goes to one set."""

    def __init__(self, group_keys: dict[str, GroupKey]) -> None:
        self._group_keys = group_keys
        self._sorted_keys = sorted(set(group_keys.values()))
        self._groups: dict[GroupKey, dict[Hashable, StudentSet]] = {key: {} for key in self._sorted_keys}
        self._mark_keys: dict[str, Hashable] = {}
        self._pending_students: set[str] = set()
        self._pending_counts: Counter[GroupKey] = Counter()
        self._pending_keys: list[GroupKey] = []  # sorted

    @property
    def students(self) -> Collection[str]:
        return self._group_keys.keys()

    @property
    def group_count(self) -> int:
        return len(self._sorted_keys)

    @property
    def pending_group_count(self) -> int:
        return len(self._pending_keys)

    def get_group_key(self, student: str) -> GroupKey | None:
        return self._group_keys.get(student)

    def get_position(self, student: str) -> int:
        """Return the index of the student's group."""
        return bisect_left(self._sorted_keys, self._group_keys[student])

    def get_members(self, student: str) -> Collection[str]:
        """Return the students who share both the group and the mark of `student`, including `student`."""
        return self._groups[self._group_keys[student]][self._mark_keys[student]].keys()

    def count_pending(self, student: str) -> int:
        """Return the number of unmarked students in the student's group."""
        return self._pending_counts[self._group_keys[student]]

    def list_other_sets(self, student: str) -> list[Collection[str]]:
        """Return the sets of the student's group that have another mark."""
        sets = self._groups[self._group_keys[student]]
        return [members.keys() for mark_key, members in sets.items() if mark_key != self._mark_keys[student]]

    def find_student_at(self, position: int) -> str | None:
        """Return a student of the group at index `position`, an unmarked one if possible."""
        return self._select_student(self._sorted_keys[position]) if 0 <= position < self.group_count else None

    def find_next_pending(self, student: str, busy_keys: Container[GroupKey | None]) -> str | None:
        """Return an unmarked student of the next group, wrapping around. `busy_keys` are chosen last."""
        keys = self._pending_keys
        start = bisect_right(keys, self._group_keys[student]) if student in self._group_keys else 0
        candidates = (keys[index] for index in chain(range(start, len(keys)), range(start)))
        key = next((key for key in candidates if key not in busy_keys), keys[start % len(keys)] if keys else None)
        return self._select_student(key) if key else None

    def update_student(self, student: str, mark_key: Hashable, *, is_pending: bool) -> None:
        if (key := self._group_keys.get(student)) is None:
            return
        sets = self._groups[key]
        if student in self._mark_keys:
            previous = self._mark_keys[student]
            del sets[previous][student]
            if not sets[previous]:
                del sets[previous]
        sets.setdefault(mark_key, {})[student] = None
        self._mark_keys[student] = mark_key
        if is_pending != (student in self._pending_students):
            self._pending_students ^= {student}
            self._update_pending_count(key, 1 if is_pending else -1)

    def _update_pending_count(self, key: GroupKey, change: int) -> None:
        if not self._pending_counts[key]:
            insort(self._pending_keys, key)
        self._pending_counts[key] += change
        if not self._pending_counts[key]:
            del self._pending_keys[bisect_left(self._pending_keys, key)]

    def _select_student(self, key: GroupKey) -> str:
        sets = self._groups[key].values()
        members = max(sets, key=lambda members: (next(iter(members)) in self._pending_students, len(members)))
        return next(iter(members))
