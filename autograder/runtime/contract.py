"""The parts of the purity contract that copies would hide from the grader process."""

from collections.abc import Generator
from itertools import islice
from types import GeneratorType
from typing import Any

import numpy as np

from autograder.rpc.aliasing import PARTLESS_TYPES, list_mutable_parts
from autograder.rpc.codecs.base import LEAF_TYPES, EncodedValue, to_canonical_bytes
from autograder.rpc.failures import ContractViolation
from autograder.rpc.messages import Reuse
from autograder.rpc.value_codec import ValueCodec

CONTAINER_TYPES = frozenset({list, dict, set})
MAX_SCANNED_CONSTANTS, MAX_SCANNED_ITEMS = 5000, 500

_encode_plain_value = ValueCodec().encode_value


class ReuseDetector:
    """Detects a function that returns the same mutable object again, as a careless cache or a shared buffer does."""

    def __init__(self, codec: ValueCodec) -> None:
        self._codec = codec
        self._previous: object = None
        self._previous_encoded: EncodedValue = None
        self._constants: dict[int, object] | None = None  # by `id`

    def record_constants(self, variables: dict[str, Any]) -> None:
        """Before the first call, note the program's own containers. Returning one of those is not caching."""
        if self._constants is not None:
            return
        self._constants = {}
        pending = [value for name, value in variables.items() if not name.startswith("__")]
        for value in islice(pending, MAX_SCANNED_CONSTANTS):
            if type(value) in CONTAINER_TYPES or type(value) is tuple:
                self._constants[id(value)] = value
                items = value.values() if type(value) is dict else value
                pending += (item for item in islice(items, MAX_SCANNED_ITEMS) if type(item) not in PARTLESS_TYPES)

    def detect_reuse(self, result: object, encoded: EncodedValue, *, is_plain_data: bool) -> Reuse:
        previous, previous_encoded = self._previous, self._previous_encoded
        self._previous, self._previous_encoded = (result, encoded) if is_plain_data else (None, None)
        if type(previous_encoded) in LEAF_TYPES or type(previous) in PARTLESS_TYPES:
            return ""
        if type(previous) is list and previous is not result:  # encoding every list again would cost too much
            return ""
        current = self._codec.encode_value(previous)
        # NaN differs from itself, so unequal wire forms are compared again as bytes.
        if current != previous_encoded and to_canonical_bytes(current) != to_canonical_bytes(previous_encoded):
            return "buffer"
        parts = self._list_shared_parts(result, previous)
        if any(type(part) is np.ndarray and part.size and part.flags.writeable for part in parts):
            return "buffer"
        is_cached = any(type(p) in CONTAINER_TYPES and p and id(p) not in (self._constants or ()) for p in parts)
        return "container" if is_cached else ""

    def _list_shared_parts(self, result: Any, previous: Any) -> list[Any]:
        if result is previous:
            return list_mutable_parts(self._codec, [result])
        if type(result) is type(previous) is tuple:
            return [part for pair in zip(result, previous, strict=False) for part in self._list_shared_parts(*pair)]
        return []


def enforce_generator_contract(result: Any, arguments: list[Any]) -> Any:
    """Wrap a generator, whose body runs after the call has returned. Return any other result unchanged."""
    if type(result) is not GeneratorType:
        return result
    watched = [each for each in arguments if type(each) is not np.random.Generator and type(each) not in PARTLESS_TYPES]
    return _watch_generator(result, watched, [*map(_compute_fingerprint, watched)])


def _watch_generator(generator: Any, arguments: list[Any], fingerprints: list[bytes]) -> Generator[Any, Any, Any]:
    previous_item, previous_fingerprint, item_count, exhausted = None, b"", 0, object()
    resume, sent = generator.send, None
    while True:
        try:
            item = resume(sent)
        except StopIteration as stop:
            item, result = exhausted, stop.value
        item_count += 1
        if previous_fingerprint and _compute_fingerprint(previous_item) != previous_fingerprint:
            raise ContractViolation(
                "changed an item after yielding it, which spoils it for the caller. Yield a new one."
            )
        is_check_due = item is exhausted or item_count.bit_count() == 1  # checking at every item would be quadratic
        if is_check_due and [*map(_compute_fingerprint, arguments)] != fingerprints:
            raise ContractViolation("changed its argument. Work on a copy: the caller still needs it.")
        if item is exhausted:
            return result
        previous_item = item
        previous_fingerprint = b"" if type(item) in PARTLESS_TYPES else _compute_fingerprint(item)
        try:
            resume, sent = generator.send, (yield item)
        except Exception as error:
            resume, sent = generator.throw, error


def _compute_fingerprint(value: object) -> bytes:
    """Return b"" for a value that is not plain data."""
    try:
        return to_canonical_bytes(_encode_plain_value(value))
    except TypeError:
        return b""
