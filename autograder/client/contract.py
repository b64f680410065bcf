"""The purity contract: a function leaves its arguments unchanged, and equal calls give equal results."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from autograder.assignment.directory import Assignment
from autograder.client.call_log import CallRecord
from autograder.rpc.codecs.numpy_types import EncodedArray, EncodedRandomGenerator, EncodedScalar
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.formatting import brief
from autograder.rpc.messages import Call, Raised, Response, Returned
from autograder.rpc.value_codec import ValueCodec

MAX_REPEATED_CALLS = 4
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-7, 1e-12  # rounding may depend on an array's alignment in memory
STATELESS_RULE = "A function must keep nothing from one call to the next"
COPY_ADVICE = "Work on a copy: the caller still needs it."


class PurityContract:
    def __init__(self, assignment: Assignment) -> None:
        self._parameters = {name: assignment.outline.parameters[name] for name in assignment.pure_functions}
        self._impure_names = assignment.settings.impure

    def check_result_is_new(self, call: Call, response: Returned, *, includes_containers: bool = False) -> None:
        is_reused = response.reuse == "buffer" or (includes_containers and response.reuse == "container")
        if is_reused and call.function_name in self._parameters:
            raise SubmissionFailure(f"returned an object that it had returned before, not a new one. {STATELESS_RULE}.")

    def describe_changed_argument(
        self, call: Call, response: Returned, arguments: Sequence[Any], codec: ValueCodec
    ) -> str:
        """Return "" if the call changed nothing that it may not."""
        for change in response.changed_arguments if call.function_name in self._parameters else ():
            if not isinstance(arguments[change.index], np.random.Generator):
                name = self._get_parameter_name(call, change.index)
                before, after = brief(arguments[change.index]), brief(codec.decode_value(change.value))
                return f"changed its argument `{name}` from {before} to {after}\n{COPY_ADVICE}".replace(" \n", "\n")
        return ""

    def select_calls_to_repeat(self, records: Sequence[CallRecord]) -> Iterator[tuple[Call, Response | None]]:
        """Yield a few calls and their responses. The last call comes first: twice in a row exposes a cache."""
        candidates = [
            (call, response)
            for call, response, is_repeatable, _ in records
            if is_repeatable and isinstance(call, Call)
            if call.function_name not in self._impure_names and not call.repeat_count
        ]
        count = min(MAX_REPEATED_CALLS, math.ceil(len(candidates) / 4))
        return (candidates[(len(candidates) - 1) * number // count] for number in range(count, 0, -1))

    def check_repeated_call(self, call: Call, first: Response | None, second: Response | None) -> None:
        if _are_close(_get_outcome(first), _get_outcome(second)):
            return
        rule = f"{STATELESS_RULE}, and take all its randomness from `rng`" if takes_generator(call) else STATELESS_RULE
        raise SubmissionFailure(f"gave two different results when this call was made twice. {rule}.")

    def _get_parameter_name(self, call: Call, index: int) -> str:
        positional_count = len(call.arguments) - len(call.keyword_names)
        if index >= positional_count:
            return call.keyword_names[index - positional_count]
        names = self._parameters[call.function_name]
        return names[index] if index < len(names) else "..."


def takes_generator(call: Call) -> bool:
    return any(type(argument) is EncodedRandomGenerator for argument in call.arguments)


def _get_outcome(response: Response | None) -> object:
    match response:
        case Returned(value):
            return value
        case Raised(exception):
            return exception.hierarchy
    return response


def _are_close(first: Any, second: Any) -> bool:
    """Compare two encoded values, allowing for rounding."""
    if first == second:
        return True
    if type(first) is not type(second):
        return False
    match first:
        case EncodedArray() | EncodedScalar() if first.dtype[1] in "fc":
            return _are_buffers_close(first, second)
        case float():
            return bool(np.isclose(first, second, rtol=RELATIVE_TOLERANCE, atol=ABSOLUTE_TOLERANCE, equal_nan=True))
        case list():
            return len(first) == len(second) and all(map(_are_close, first, second))
        case msgspec.Struct():
            return all(map(_are_close, msgspec.structs.astuple(first), msgspec.structs.astuple(second)))
    return False


def _are_buffers_close(first: Any, second: Any) -> bool:
    if msgspec.structs.replace(second, content=first.content) != first:
        return False
    expected, actual = np.frombuffer(first.content, first.dtype), np.frombuffer(second.content, first.dtype)
    tolerance = RELATIVE_TOLERANCE * np.abs(expected[np.isfinite(expected)]).max(initial=0) + ABSOLUTE_TOLERANCE
    return bool(np.allclose(expected, actual, rtol=0, atol=tolerance, equal_nan=True))
