"""A digest of what a wrong answer does on a fixed set of calls, by which a class's answers are grouped."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.messages import Call, Raised, Response, Returned
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import PreparedCheck

CALL_COUNT = 32
SIGNIFICANT_DIGITS = 6  # of a float, or of an array's largest element
ROUNDING_NOISE = 1e-12  # a smaller float counts as 0
TIME_SHARE = 0.05  # of a question's time limit


def compute_fingerprint(runner: CheckRunner, question: str, checks: Iterable[PreparedCheck]) -> str:
    """Return "" unless the function answers every call in time, with plain data or an exception."""
    calls, session = _select_calls(question, checks), runner.session
    if not calls:
        return ""
    handle_callback = runner.create_case_runner(question).client.callbacks.handle_callback
    session.begin_question()
    descriptions: list[object] = []
    while len(descriptions) < len(calls):  # a batch ends at the first exception
        if session.budget.spent > TIME_SHARE * session.budget.seconds:
            return ""
        remaining_calls = calls[len(descriptions) :]
        responses = list(session.prefetch_responses(remaining_calls, handle_callback).decoded)
        if not 0 < len(responses) <= len(remaining_calls):
            return ""
        try:
            descriptions += map(_describe_response, responses)
        except Exception, SubmissionFailure:  # a response is the student's, and may hold anything
            return ""
    return hashlib.sha256(to_canonical_bytes(descriptions)).hexdigest()[:16]


def _select_calls(question: str, checks: Iterable[PreparedCheck]) -> list[Call]:
    """Return calls spread evenly over the checks' recordings, which are the same for every student."""
    calls = [
        call
        for prepared in checks
        if prepared.recording
        for call in prepared.recording.list_safe_calls(question)
        if call.function_name == question and not call.repeat_count
    ]
    count = min(len(calls), CALL_COUNT)
    return [calls[index * len(calls) // count] for index in range(count)]


def _describe_response(response: Response) -> object:
    if isinstance(response, Raised):
        return response.exception.hierarchy.name
    if not isinstance(response, Returned):
        raise ValueError(f"{type(response).__name__} is not the result of a call")
    codec = ValueCodec()
    values = [(None, response.value), *((each.index, each.value) for each in response.changed_arguments)]
    return [(index, [*_describe_value(codec.decode_value(value))]) for index, value in values]


def _describe_value(value: Any) -> Iterator[object]:
    """Yield the type and content of `value`, with floats rounded."""
    if isinstance(value, float | np.floating):
        yield "float", "0" if abs(float(value)) < ROUNDING_NOISE else f"{value:.{SIGNIFICANT_DIGITS}g}"
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        largest = float(np.abs(value[np.isfinite(value)]).max(initial=ROUNDING_NOISE * 10**SIGNIFICANT_DIGITS))
        exponent = round(math.log10(largest)) - SIGNIFICANT_DIGITS
        rounded = np.rint(value.astype(np.float64) / 10.0**exponent) + 0.0  # adding 0.0 turns -0.0 into 0.0
        yield "array", value.shape, exponent, hashlib.sha256(rounded.tobytes()).digest()
    elif isinstance(value, list | tuple | dict):
        yield type(value).__name__, len(value)
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe_value(item)
    else:
        yield hashlib.sha256(to_canonical_bytes(ValueCodec().encode_value(value))).digest()
