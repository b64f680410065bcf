"""Converting a check's verdict to its result record."""

import base64
from dataclasses import replace

from autograder.results import CheckResult, Interruption
from autograder.rpc.failures import NotStarted, UndefinedName, WorkerTerminated, truncate_text
from autograder.rpc.messages import Raised
from autograder.runner.model import Check, Failure, Verdicts
from autograder.runner.reproduction import format_calls

MAX_MESSAGE_LENGTH = 3000
BROKEN_CHECK = "This check is broken, which is no fault of yours."


def build_check_results(verdicts: Verdicts) -> tuple[CheckResult, ...]:
    return tuple(build_check_result(prepared.check, failure) for prepared, failure in verdicts.items())


def build_check_result(check: Check, failure: Failure | None) -> CheckResult:
    passed = CheckResult(check.name, check.title, check.points, check.hidden, "passed")
    if failure is None:
        return passed
    if failure.outcome == "error":  # its message may quote a hidden check
        return replace(passed, outcome="error", message=BROKEN_CHECK)
    records = failure.transcript.records if failure.transcript else ()
    is_undefined = failure.error_type is UndefinedName and not (records and isinstance(records[-1].response, Raised))
    has_call = not is_undefined and failure.error_type is not NotStarted
    return replace(
        passed,
        outcome=failure.outcome,
        call=format_calls(failure.transcript) if failure.transcript and has_call else failure.call,
        message=truncate_text(failure.message, MAX_MESSAGE_LENGTH),
        actual=truncate_text(failure.actual, MAX_MESSAGE_LENGTH),
        expected=truncate_text(failure.expected, MAX_MESSAGE_LENGTH),
        actual_role=truncate_text(failure.actual_role),
        exception=failure.exception,
        location=failure.location,
        figure=base64.b64encode(failure.figure).decode(),
        interruption=_classify_interruption(failure),
    )


def _classify_interruption(failure: Failure) -> Interruption:
    if issubclass(failure.error_type, WorkerTerminated):
        return "terminated"
    return "undefined" if issubclass(failure.error_type, UndefinedName | NotStarted) else ""


def describe_for_staff(check: Check, failure: Failure) -> str:
    """Unlike a student, an author may see a broken check's traceback."""
    if failure.outcome == "error":
        return failure.message
    result = build_check_result(check, failure)
    return f"{result.call}\n{result.message}".strip()
