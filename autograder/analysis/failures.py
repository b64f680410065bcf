"""Grouping a question's failing students by their smallest failing call, and then by behavior."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from autograder.results import CheckResult, QuestionResult, Result

# Similar failures are merged only until this many groups hold this share of a question's failing students.
LEADING_GROUP_COUNT, LEADING_SHARE = 10, 0.85
MAX_MERGE_CANDIDATES = 30

type Category = Literal["exception", "value", "message", "terminated", "undefined", "not started"]


@dataclass(frozen=True, slots=True)
class Symptom:
    """What can be said of a failure. An empty field makes no claim."""

    category: Category
    call: str = ""
    exception: str = ""
    actual: str = ""
    actual_role: str = ""
    expected: str = ""
    message: str = ""
    check_title: str = ""
    substituted_names: tuple[str, ...] = ()
    fingerprint: str = ""  # distinguishes values whose abbreviations are equal

    @classmethod
    def from_failure(cls, question: QuestionResult, check: CheckResult) -> Symptom:
        if check.outcome == "not started":
            return cls("not started")
        if check.interruption:  # the call during which a time limit ran out need not be the slow one
            return cls(check.interruption, substituted_names=question.substituted_names)
        symptom = cls("message", check.call, substituted_names=question.substituted_names)
        if check.exception:
            return replace(symptom, category="exception", exception=check.exception)
        if not check.actual:
            return replace(symptom, message=check.message, check_title=check.title)
        fingerprint = question.fingerprint if "..." in check.actual else ""
        return replace(
            symptom,
            category="value",
            actual=check.actual,
            actual_role=check.actual_role,
            expected=check.expected,
            fingerprint=fingerprint,
        )

    def generalize(self) -> Symptom:
        """Keep only the exception, the call of a wrong value, or the check that gave a message."""
        call = self.call if self.category == "value" else ""
        return replace(self, call=call, actual="", actual_role="", expected="", message="", fingerprint="")


class Member(NamedTuple):
    student: str
    symptom: Symptom
    question: QuestionResult


@dataclass(frozen=True)
class FailureGroup:
    question_id: str
    number: int  # from 1 in each question, the largest group first
    symptom: Symptom  # true of every member
    subgroups: list[list[Member]]  # each has one symptom, fingerprint and score; the largest is first

    @cached_property
    def members(self) -> list[Member]:
        return [member for subgroup in self.subgroups for member in subgroup]

    @cached_property
    def has_different_scores(self) -> bool:
        return len({_list_scores(subgroup[0].question) for subgroup in self.subgroups}) > 1

    @cached_property
    def members_by_symptom(self) -> list[list[Member]]:
        """The most frequent symptom first. Each list starts with a typical member, one of its largest subgroup."""
        return sorted(_group_by_symptom(self.members).values(), key=len, reverse=True)

    @property
    def typical_member(self) -> Member:
        return self.members_by_symptom[0][0]


def find_failed_check(question: QuestionResult) -> CheckResult | None:
    """Return the first failure, other than a grader error."""
    return next((check for check in question.checks if check.outcome in ("failed", "not started")), None)


def group_failures(answers: Iterable[tuple[str, QuestionResult]]) -> list[FailureGroup]:
    """`answers` are the students' results on one question."""
    members = [
        Member(student, Symptom.from_failure(question, check), question)
        for student, question in answers
        if (check := find_failed_check(question))
    ]
    groups = _group_by_symptom(members)
    unstarted = groups.pop(Symptom("not started"), [])
    ordered = sorted(_merge_similar_groups(groups).items(), key=lambda item: -len(item[1]))
    if unstarted:
        ordered.append((unstarted[0].symptom, unstarted))
    return [
        FailureGroup(group[0].question.id, number, symptom, _split_by_behavior(group))
        for number, (symptom, group) in enumerate(ordered, start=1)
    ]


def group_class_failures(results: Iterable[tuple[str, Result]]) -> dict[str, list[FailureGroup]]:
    """Return the groups by question id."""
    answers = defaultdict(list)
    for student, result in results:
        for question in result.questions:
            answers[question.id].append((student, question))
    return {question_id: group_failures(each) for question_id, each in answers.items()}


def _group_by_symptom(members: Iterable[Member]) -> dict[Symptom, list[Member]]:
    groups: dict[Symptom, list[Member]] = {}
    for member in members:
        groups.setdefault(member.symptom, []).append(member)
    return groups


def _merge_similar_groups(groups: dict[Symptom, list[Member]]) -> dict[Symptom, list[Member]]:
    """Merge the groups that generalize alike, one family at a time, starting with the one that gains most."""
    families = defaultdict(list)
    for symptom in groups:
        families[symptom.generalize()].append(symptom)
    sizes = {general: [len(groups[symptom]) for symptom in family] for general, family in families.items()}
    mergeable = [general for general in families if len(families[general]) > 1]
    candidates = heapq.nlargest(MAX_MERGE_CANDIDATES, mergeable, key=lambda general: sum(sizes[general]))
    target = LEADING_SHARE * sum(map(len, groups.values()))
    merged = dict(groups)
    while candidates and (covered := _count_leading(sizes.values())) < target:
        counts = {each: _count_leading((sizes | {each: [sum(sizes[each])]}).values()) for each in candidates}
        general = max(counts, key=counts.__getitem__)
        if counts[general] == covered:
            break
        candidates.remove(general)
        sizes[general] = [sum(sizes[general])]
        merged[general] = [member for symptom in families[general] for member in merged.pop(symptom)]
    return merged


def _count_leading(sizes: Iterable[Sequence[int]]) -> int:
    return sum(heapq.nlargest(LEADING_GROUP_COUNT, (size for family in sizes for size in family)))


def _list_scores(question: QuestionResult) -> tuple[float | None, ...]:
    return tuple(check.score for check in question.checks)


def _split_by_behavior(members: Iterable[Member]) -> list[list[Member]]:
    """An answer whose behavior is unknown is like no other."""
    subgroups = defaultdict(list)
    for member in members:
        student, symptom, question = member
        is_known = question.fingerprint or symptom.category == "not started"
        subgroups[(symptom, question.fingerprint, _list_scores(question)) if is_known else student].append(member)
    return sorted(subgroups.values(), key=len, reverse=True)
