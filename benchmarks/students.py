"""Synthetic classes in which every other student has one mistake, and no two share the text of a function."""

import ast
import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from autograder.assignment.directory import BUILT_IN_COURSE, Assignment, list_assignment_directories
from autograder.authoring.synthetic import Answers
from autograder.checks.known import KnownAnswer
from autograder.files import write_atomically
from autograder.grading.answer_key import AnswerKey
from autograder.rpc.failures import SubmissionFailure
from autograder.runner.check_runner import CheckRunner

MAX_COMBINATIONS = 200  # of answers; a larger class repeats them with different source text


@dataclass(frozen=True)
class Student:
    name: str
    sources: dict[str, str]  # by question
    wrong_question: str  # "" if every answer is right


def list_course_assignments() -> list[Assignment]:
    return [*map(Assignment.from_directory, list_assignment_directories(BUILT_IN_COURSE))]


class SyntheticClass:
    """The students of a smaller class are a prefix of those of a larger one."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.key, self.answers = assignment, AnswerKey(assignment), Answers(assignment)
        self.key.prepare_all_checks()
        mistakes = [known for known in self.key.known_answers if not known.is_right]
        self.excluded_mistakes = [known for known in mistakes if self._violates_contract(known)]
        self._mistakes = [known for known in mistakes if known not in self.excluded_mistakes]
        self._rng = random.Random(0)
        self._combinations: list[tuple[dict[str, str], str]] = []

    def get_students(self, count: int) -> list[Student]:
        while len(self._combinations) < min(count, MAX_COMBINATIONS):
            known = self._rng.choice(self._mistakes)
            right, wrong = (self.answers.choose_labels(self._rng, []) for _ in range(2))
            wrong[known.question] = known.name
            self._combinations += [
                (self.answers.get_sources(right), ""),
                (self.answers.get_sources(wrong), known.question),
            ]
        return [
            Student(f"s{number:05}", {name: _tag_functions(text, number) for name, text in sources.items()}, question)
            for number, (sources, question) in zip(range(count), cycle(self._combinations))
        ]

    def render_submission(self, student: Student, suffix: str) -> str:
        """Return the handout's module or notebook with the student's answers."""
        return (self.answers.render_notebook if suffix == ".ipynb" else self.answers.render_module)(student.sources)

    def write_submissions(self, directory: Path, students: Iterable[Student], suffix: str) -> Path:
        for student in students:
            write_atomically(
                directory / student.name / f"{self.assignment.name}{suffix}", self.render_submission(student, suffix)
            )
        return directory

    def _violates_contract(self, known: KnownAnswer) -> bool:
        """Only the RPC client detects such a mistake, and the peers and the floor do not use it."""
        session = self.key.create_session({known.question: known.answer})
        checks = self.key.prepare_checks(self.key.questions[known.question])
        with session.isolate_student_code():
            verdicts = CheckRunner(session, self.key.reference).run_checks(checks)
        return any(failure and issubclass(failure.error_type, SubmissionFailure) for failure in verdicts.values())


def _tag_functions(source: str, number: int) -> str:
    """Insert a statement with `number` in every function, so that no source-keyed cache can hit."""
    module = ast.parse(source)
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            node.body[:0] = ast.parse(f"_student = {number}").body
    return ast.unparse(module)
