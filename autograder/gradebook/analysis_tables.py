"""groups.csv and similarity.csv, which are for staff only."""

from collections.abc import Iterable
from itertools import product

from autograder.analysis.failures import FailureGroup
from autograder.analysis.pairs import SimilarPair
from autograder.gradebook.text import escape_cell, format_csv
from autograder.reports.symptoms import format_result


def format_groups_csv(groups: Iterable[FailureGroup]) -> str:
    """`call` and `result` are the student's own, so they may say more than the group has in common."""
    lines = (
        [
            escape_cell(group.question_id),
            str(group.number),
            escape_cell(student),
            "\n".join(map(escape_cell, symptom.call.split("\n"))),  # it stays valid Python
            escape_cell(format_result(symptom)),
        ]
        for group in groups
        for student, symptom, _ in group.members
    )
    return format_csv([["question", "group", "student", "call", "result"], *lines])


def format_similarity_csv(pairs: Iterable[SimilarPair]) -> str:
    lines = (
        [escape_cell(first), escape_cell(second), f"{pair.score:.3f}"]
        for pair in pairs
        for first, second in product(pair.first_students, pair.second_students)
    )
    return format_csv([["student_a", "student_b", "score"], *lines])
