"""Runs the public checks inside a handout. Every front end calls this module, so their results agree."""

import json
import sys
from collections.abc import Iterable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.assignment.directory import STARTER_DIRECTORY, Assignment
from autograder.client.student_session import StudentSession
from autograder.reports.text import format_points, format_question
from autograder.results import QuestionResult, Result
from autograder.runner.check_results import build_check_results
from autograder.runner.check_runner import CheckRunner
from autograder.runner.collection import collect_checks
from autograder.runner.imports import enable_assignment_imports
from autograder.runner.model import Check, PreparedCheck
from autograder.runner.shrinking import shrink_first_failure
from autograder.submission.program import Program
from autograder.submission.selection import ProgramSelector, select_best_result

HIDDEN_POINTS_NAME = "hidden-points.json"


def load_checks(assignment: Assignment) -> dict[str, list[Check]]:
    with enable_assignment_imports(assignment):
        return collect_checks(assignment)


def read_hidden_points() -> dict[str, float]:
    """Return the points of each question's hidden checks."""
    points: dict[str, float] = json.loads((STARTER_DIRECTORY / HIDDEN_POINTS_NAME).read_bytes())
    return points


def describe_hidden_points(points: float) -> str:
    return f"Hidden checks, worth {format_points(points)} more, run when your work is graded." if points else ""


def check_namespace(assignment: Assignment, checks: list[Check], namespace: dict[str, Any]) -> QuestionResult:
    session = StudentSession(assignment, namespace=namespace)
    with session.isolate_student_code():
        return _check_question(session, checks)


def check_files(assignment: Assignment, questions: dict[str, list[Check]], question_ids: Iterable[str]) -> Result:
    """Check the file that grading would choose. Raises `SubmissionRejected` if there is none."""
    programs, notes = ProgramSelector(assignment).select_programs(_read_source_files(assignment.public_directory))
    selected_ids = set(question_ids)
    # Choosing among several files, as grading does, needs the score of every question.
    check_groups = [checks for name, checks in questions.items() if name in selected_ids or len(programs) > 1]
    best = select_best_result([_check_program(assignment, program, check_groups) for program in programs])
    results = tuple(question for question in best.questions if question.id in selected_ids)
    return replace(best, questions=results, notes=(*best.notes, *notes))


def format_public_total(result: Result) -> str:
    hidden_points = read_hidden_points()
    reminder = describe_hidden_points(sum(hidden_points[question.id] for question in result.questions))
    score = f"{format_points(result.sum_known_points())}/{format_points(result.max_points)}"
    return f"{result.file}: {score} on the public checks. {reminder}".strip()


def format_report(result: Result) -> str:
    return "\n".join([*map(format_question, result.questions), "", *result.notes, format_public_total(result)])


def _read_source_files(directory: Path) -> dict[str, bytes]:
    """Return the modules and notebooks in `directory`, and the modules of the student's packages there."""
    paths = [path for path in directory.iterdir() if path.suffix.lower() in (".py", ".ipynb") and path.is_file()]
    packages = {path.parent for path in directory.glob("*/__init__.py")} - {directory / "autograder"}
    paths += [path for package in sorted(packages) for path in package.rglob("*.py")]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def _check_program(assignment: Assignment, program: Program, check_groups: list[list[Check]]) -> Result:
    session = StudentSession(assignment, program)
    sys.path.insert(0, str(assignment.public_directory))
    with chdir(assignment.public_directory), session.isolate_student_code():
        results = tuple(session.loader.log.annotate_result(_check_question(session, checks)) for checks in check_groups)
    return Result("graded", results, notes=session.refusal_log.build_notes(), file=program.path)


def _check_question(session: StudentSession, checks: list[Check]) -> QuestionResult:
    runner = CheckRunner(session)
    verdicts = shrink_first_failure(runner, runner.run_checks(map(PreparedCheck, checks)))
    return session.refusal_log.end_question(QuestionResult(checks[0].question, build_check_results(verdicts)))
