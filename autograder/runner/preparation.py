"""Running a check on the solution once, to validate it and to record its calls."""

import time

from autograder.checks.chance import count_risk
from autograder.client.local import LocalSession
from autograder.client.prefetch import CallRecording
from autograder.rpc.messages import Call
from autograder.runner.check_results import describe_for_staff
from autograder.runner.check_runner import CheckRun, CheckRunner
from autograder.runner.model import Check, Failure, PreparedCheck
from autograder.runner.reference import Reference

MAX_SOLUTION_SECONDS = 60  # assumed for a check's timeout until the solution's time has been measured


def prepare_check(check: Check, solution_session: LocalSession, reference: Reference) -> PreparedCheck:
    if check.group:  # a group is run on the solution as a whole
        return PreparedCheck(check)
    start = time.process_time()
    with solution_session.isolate_student_code(), count_risk() as risk_counter:
        run = CheckRunner(solution_session, reference).run_check(
            PreparedCheck(check, solution_seconds=MAX_SOLUTION_SECONDS)
        )
    seconds = time.process_time() - start
    if run.failure:
        return PreparedCheck(check, error=build_solution_error(check, run.failure, "itself"))
    recording = _record_calls(check, run, solution_session.assignment.settings.impure)
    # The solution may cache a list itself. A handout cannot know that, so public checks never forbid it.
    forbids_reuse = check.hidden and not any(record.returned and record.returned.reuse for record in run.log.records)
    return PreparedCheck(
        check, None, recording, run.interactive_variants, risk_counter.total_risk, seconds, forbids_reuse
    )


def build_solution_error(check: Check, failure: Failure, circumstance: str) -> Failure:
    """Return the grader error for a check that the solution fails."""
    message = f"{check.id} fails on the solution {circumstance}:\n{describe_for_staff(check, failure)}"
    return Failure("error", message, failure.error_type)


def _record_calls(check: Check, run: CheckRun, impure_names: list[str]) -> CallRecording | None:
    """Return None unless every call can be made early, and more than once, without changing the verdict."""
    if run.interactive_variants or not all(variant.is_self_contained for variant in check.variants):
        return None
    calls = [call for call, _, is_repeatable, _ in run.log.records if is_repeatable and isinstance(call, Call)]
    if run.log.has_read_source:
        return None
    if len(calls) < len(run.log.records) or any(call.function_name in impure_names for call in calls):
        return None
    return CallRecording.from_calls(f"{check.question} {check.id} {id(check)}", calls, run.log.independent_indices)
