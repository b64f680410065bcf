"""What the handout's `tests/` call, for `otter check` and a plain `otter.Notebook`."""

import re
from functools import cache
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.reports.text import format_question
from autograder.runner.model import Check
from autograder.student.checker import check_namespace, load_checks


@cache
def _load_handout() -> tuple[Assignment, dict[str, list[Check]]]:
    assignment = Assignment.from_handout()
    return assignment, load_checks(assignment)


def assert_passes(namespace: dict[str, Any], question: str) -> None:
    assignment, questions = _load_handout()
    if question in questions and (result := check_namespace(assignment, questions[question], namespace)).first_failure:
        # otter inserts the text into HTML unescaped, where "<" before a letter would open a tag.
        raise AssertionError("\n" + re.sub(r"<(?=[A-Za-z/!?])", "< ", format_question(result)))
