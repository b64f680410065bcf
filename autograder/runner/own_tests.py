"""The public check of a student's own tests. A handout has no solution, so it runs them on the student's code."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.assignment.directory import Assignment
from autograder.client.scripts import read_answer_file, read_program_files
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.rpc.failures import NotStarted, SubmissionFailure, truncate_text
from autograder.rpc.suite_outcomes import COLLECTION_ID, SuiteOutcome
from autograder.runner.model import Check, CheckGroup, Failure, PreparedCheck, Verdicts
from autograder.runner.suite import Suite, SuiteExecution, convert_outcome


class OwnCodeRun:
    def run_checks(
        self, session: Session, checks: Sequence[PreparedCheck], substitutes: Substitutes | None
    ) -> Verdicts:
        assignment = session.assignment
        file_name = assignment.settings.student_tests.file
        files = {name: data for name, data in read_program_files(session).items() if name != f"{assignment.name}.py"}
        try:
            read_answer_file(session, file_name)
            outcomes = SuiteExecution(Suite(file_name, files), session).run_in_process(None)
        except SubmissionFailure as error:
            return dict.fromkeys(checks, convert_error(error))
        return dict.fromkeys(checks, find_failure(outcomes.values(), "your own code"))


def create_validity_check(assignment: Assignment, title: str, group: CheckGroup) -> Check:
    question = assignment.settings.student_tests.question
    return Check("test_passes_on_right_answers", title, question, 0, False, f"{question}::valid", (), group)


def convert_error(error: SubmissionFailure) -> Failure:
    return Failure("not started" if isinstance(error, NotStarted) else "failed", str(error), type(error))


def find_failure(outcomes: Iterable[SuiteOutcome], subject: str) -> Failure | None:
    """Return the first failure among `outcomes`, which come from a run on `subject`."""
    executed = [outcome for outcome in outcomes if outcome.status != "skipped"]
    if not executed:
        return Failure("not started", "No test was found. The name of a test must start with `test`.", NotStarted)
    for outcome in executed:
        if failure := convert_outcome(outcome):
            test = "your tests" if outcome.id == COLLECTION_ID else f"your test `{truncate_text(outcome.id)}`"
            return replace(failure, outcome="failed", message=f"On {subject}, {test} {failure.message}")
    return None
