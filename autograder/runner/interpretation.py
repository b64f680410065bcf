"""Converting an exception from a check into a `Failure`, whose message continues the calls shown above it."""

import traceback
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pytest
from hypothesis.errors import Unsatisfiable

from autograder.checks.mismatch import Mismatch, StatisticalMismatch
from autograder.client.call_log import CallRecord
from autograder.rpc.exceptions import get_remote_error
from autograder.rpc.failures import NotStarted, SubmissionFailure, UnsupportedValue, truncate_text
from autograder.rpc.formatting import MAX_BRIEF_CHARACTERS, brief
from autograder.rpc.proxies import RemoteProxy
from autograder.runner.model import Failure
from autograder.runner.pytest_compat import AssertionReport, Comparison, find_raises_context

# No answer can cause these. Any other error, in a check that the solution passes, is caused by an unexpected answer.
CHECK_ERRORS = (NameError, ImportError, SystemExit, UnsupportedValue, pytest.skip.Exception, pytest.xfail.Exception)


def interpret_exception(error: BaseException, last_result: object, *, has_called: bool) -> Failure:
    """`last_result` is the latest value or exception that the check received from the student's code."""
    error_type = type(error)
    if isinstance(error, SubmissionFailure):
        outcome = "not started" if isinstance(error, NotStarted) else "failed"
        return Failure(outcome, str(error), error_type, location=error.location)  # type: ignore[arg-type]
    if get_remote_error(error):
        return _describe_student_exception(error, error_type)
    is_verdict = isinstance(error, AssertionError | pytest.fail.Exception)
    if isinstance(error, CHECK_ERRORS) or not (is_verdict or has_called):
        return Failure("error", "".join(traceback.format_exception(error)), error_type)
    if is_verdict:
        return _interpret_unmet_raises(error) or _interpret_assertion(error, last_result)
    actual = brief(last_result)
    reason = "" if isinstance(error, Unsatisfiable) else f" ({error_type.__name__}: {_get_text(error)})"
    message = f"returned {actual}\nwhich is not the kind of value asked for{truncate_text(reason, 200)}"
    return Failure("failed", message, error_type, actual)


def explain_result(failure: Failure, last_result: object, last_record: CallRecord) -> str:
    """Return a likely cause for a result that is no value at all, or ""."""
    if failure.outcome != "failed" or failure.exception or last_record.returned is None:
        return ""
    if last_result is None and failure.actual == "None":
        return truncate_text(last_record.returned.none_explanation)
    is_method = isinstance(last_result, RemoteProxy) and last_result._description.startswith("method ")
    return "That is the method itself. Are the brackets that call it missing?" if is_method and failure.actual else ""


def _describe_student_exception(
    error: BaseException, error_type: type[BaseException], requirement: str = ""
) -> Failure:
    remote_error = get_remote_error(error)
    assert remote_error
    message = f"raised {remote_error.summary}\n{requirement}" if requirement else remote_error.describe()
    return Failure("failed", message, error_type, exception=remote_error.type_name, location=remote_error.location)


def _interpret_unmet_raises(error: BaseException) -> Failure | None:
    context = find_raises_context(error)
    if context is None:
        return None
    if isinstance(error, pytest.fail.Exception):
        expected = " or ".join(each.__name__ for each in context.expected_exceptions) or "an exception"
        return Failure("failed", f"did not raise {expected}.", type(error), expected=expected)
    if context.match and error.__context__ and get_remote_error(error.__context__):
        expected = f"a message that matches {context.match.pattern!r}"
        failure = _describe_student_exception(error.__context__, type(error), f"expected {expected}")
        return replace(failure, expected=expected)
    return None


def _interpret_assertion(error: BaseException, last_result: object) -> Failure:
    text = _get_text(error)
    if isinstance(error, Mismatch):
        return Failure("failed", text, type(error), error.actual, error.expected, actual_role=error.actual_role)
    if isinstance(error, StatisticalMismatch):
        return Failure("failed", text, type(error), statistics=error.statistics)
    report = error.args[0] if error.args else None
    comparisons = report.failed_comparisons if isinstance(report, AssertionReport) else ()
    if not text:
        return _interpret_bare_assertion(comparisons, last_result)
    operands = [operand for left, _, right in comparisons[-1:] for operand in (left, right)]
    statistics = tuple(float(operand) for operand in operands if isinstance(operand, float | np.floating))
    return Failure("failed", text, type(error), statistics=statistics)


def _interpret_bare_assertion(comparisons: Sequence[Comparison], last_result: object) -> Failure:
    sides = [(_format_operand(left), operator, _format_operand(right)) for left, operator, right in comparisons]
    requirement = " or ".join(map(" ".join, sides))
    verdict = f"but the check needs {requirement}" if requirement else "which is not what this check asks for."
    if isinstance(last_result, Exception) and get_remote_error(last_result):
        return _describe_student_exception(last_result, AssertionError, verdict)
    actual = brief(last_result)
    match sides:
        case [(left, "==", right)] if actual in (left, right):
            expected = right if left == actual else left
            message = f"returned {actual}\nexpected {expected}"
            return Failure("failed", message, AssertionError, actual, expected)
        case [(left, "==", right)]:
            message = f"led to {left}\nexpected {right}"
            return Failure("failed", message, AssertionError, left, right, actual_role="a value that the check derives")
    return Failure("failed", f"returned {actual}\n{verdict}", AssertionError, actual, requirement)


def _format_operand(value: object) -> str:
    text = value._client.get_unlogged_repr(value) if isinstance(value, RemoteProxy) else ""
    return truncate_text(text, MAX_BRIEF_CHARACTERS) if text and not text.startswith("<") else brief(value)


def _get_text(error: BaseException) -> str:
    try:
        return str(error).strip()
    except (ValueError, RecursionError):  # it quotes a number or a nested value that is too large to format
        return ""
