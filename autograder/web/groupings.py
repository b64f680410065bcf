"""The ways to group a question's students for marking. To add one, add an entry to `GROUPINGS`."""

from autograder.web.index import Grouping, QuestionIndex, compute_alias
from autograder.web.queue import GroupKey


def _compute_answer_keys(question: QuestionIndex) -> dict[str, GroupKey]:
    """Sort by the checks' score, unknown first, and then by digest: blank first, and the rest unrelated to names."""
    scores = question.check_scores
    return {student: (scores.get(student, -1), question.get_answer_digest(student)) for student in question.submissions}


def _compute_student_keys(question: QuestionIndex) -> dict[str, GroupKey]:
    return {student: (0, compute_alias(student)) for student in question.submissions}


def _compute_failure_keys(question: QuestionIndex) -> dict[str, GroupKey]:
    """A typical member comes first, so that theirs is the answer shown."""
    return {
        member.student: (group.number, "")
        for group in question.failure_groups
        for member in (group.typical_member, *group.members)
    }


def _compute_behavior_keys(question: QuestionIndex) -> dict[str, GroupKey]:
    return {
        member.student: (group.number, f"{index:09}")
        for group in question.failure_groups
        for index, subgroup in enumerate(group.subgroups)
        for member in subgroup
    }


BY_ANSWER = Grouping("answer", "Identical answers together", _compute_answer_keys, "identical_answers.html")
BY_STUDENT = Grouping("student", "One student at a time", _compute_student_keys)
BY_FAILURE = Grouping("failure", "Same failure", _compute_failure_keys, "same_failure.html", is_for_written=False)
BY_BEHAVIOR = Grouping("behavior", "Same behavior", _compute_behavior_keys, "same_behavior.html", is_for_written=False)
GROUPINGS = {grouping.name: grouping for grouping in (BY_ANSWER, BY_FAILURE, BY_BEHAVIOR, BY_STUDENT)}
