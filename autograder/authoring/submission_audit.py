"""Grades the solution in a worker: as it is written, and as a student who fills in the stubs would submit it."""

from collections.abc import Iterator

from autograder.authoring.limit_usage import MeteredWorkerSession, PeakUsage
from autograder.authoring.starter_code import StarterCode
from autograder.authoring.suite_audit import audit_stub
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.fairness import build_worker_error
from autograder.grading.grader import Grader
from autograder.grading.opening import open_grader
from autograder.runner.check_results import describe_for_staff
from autograder.runner.check_runner import CheckRunner
from autograder.sandbox.launcher import choose_confinement

WITHHELD_CODE_ADVICE = (
    "The solution passes as it is written, so check whether it depends on a top-level statement that is withheld"
    " from students, or on another order than the lesson's."
)


def find_submission_problems(key: AnswerKey, peaks: PeakUsage) -> list[str]:
    # The solution is trusted, so it may run unconfined where confinement is unavailable.
    with open_grader(key.assignment, unconfined=not _can_confine(), key=key) as grader:
        problems = list(_grade_solution(grader, peaks))
        if problems or any(prepared.error for prepared in key.prepare_all_checks()):
            return problems
        if key.suites:
            return list(audit_stub(grader))
        if key.assignment.is_script or not key.assignment.outline.names:  # there are no stubs to fill in
            return []
        assignment, starter_code = key.assignment, StarterCode(key.assignment, key.get_max_points(), solved=True)
        return [
            *_grade_solved_stubs(grader, assignment.stub_module_path.name, starter_code.render_module()),
            *_grade_solved_stubs(grader, assignment.stub_notebook_path.name, starter_code.render_notebook()),
        ]


def _can_confine() -> bool:
    try:
        choose_confinement()
    except UsageError:
        return False
    return True


def _grade_solution(grader: Grader, peaks: PeakUsage) -> Iterator[str]:
    """A check or the solution may depend on the grader process or its files, which a worker cannot reach."""
    key = grader.key
    with MeteredWorkerSession(key.assignment, grader.solution_program, grader.launcher, peaks) as session:
        runner = CheckRunner(session, key.reference, key.pass_cache)
        for checks in key.questions.values():
            verdicts = runner.run_checks(prepared for prepared in key.prepare_checks(checks) if not prepared.error)
            session.record_sizes()
            for prepared, failure in verdicts.items():
                if failure and prepared.check.group:
                    yield f"{prepared.check.question}: {describe_for_staff(prepared.check, failure)}"
                elif failure:
                    yield build_worker_error(prepared.check, failure).message


def _grade_solved_stubs(grader: Grader, file_name: str, content: str) -> Iterator[str]:
    result = grader.grade(lambda: grader.assignment.read_answer_files() | {file_name: content.encode()})
    subject = f"the generated {file_name}, with the solution filled in,"
    if result.status != "graded":
        yield f"{subject} has the status `{result.status}`:\n{result.message}\n{result.staff_log}".rstrip()
        return
    for question in result.questions:
        if failure := question.first_failure:
            yield f"{question.id}: {subject} loses points:\n{failure.message}\n{WITHHELD_CODE_ADVICE}"
