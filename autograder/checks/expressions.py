"""Short expressions for large inputs, so that a failing call can be read and pasted."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.formatting import literal
from autograder.rpc.value_codec import ValueCodec

MIN_ITEM_COUNT = 13  # a shorter value is clearer when it is written out
MAX_REMEMBERED_EXPRESSIONS = 10_000
MAX_PROGRESSION_VALUE = 2**40  # so that no candidate overflows

# By the digest of the value. No object can own this: `@example` calls `from_expression` while its module is imported.
_expressions: OrderedDict[bytes, str] = OrderedDict()


def from_expression(source: str) -> Any:
    """Evaluate `source` with `np` in scope. A failing call then shows `source` in place of the value."""
    value = eval(source, {"np": np})
    if type(value) is tuple:
        digests = {f"({source})[{index}]": _compute_digest(part) for index, part in enumerate(value)}
        digests[source] = _combine_digests([*digests.values()])
    else:
        digests = {source: _compute_digest(value)}
    for expression, digest in digests.items():
        if digest:
            _expressions[digest] = expression
            _expressions.move_to_end(digest)
    while len(_expressions) > MAX_REMEMBERED_EXPRESSIONS:
        _expressions.popitem(last=False)
    return value


def find_expression(value: Any) -> str:
    """Return a short expression that evaluates exactly to the large `value`, or "" if none is known."""
    if type(value) is tuple:
        return _expressions.get(_combine_digests([*map(_compute_digest, value)]), "")
    if not (digest := _compute_digest(value)):
        return ""
    if digest in _expressions:
        return _expressions[digest]
    if type(value) is np.ndarray and value.dtype in (np.float64, np.int64):
        candidates = _propose_array_expressions(value)
    else:
        candidates = _propose_list_expressions(value) if type(value) is list else iter(())
    return next((source for source, result in candidates if _compute_digest(result) == digest), "")


def _propose_array_expressions(array: NDArray[Any]) -> Iterator[tuple[str, Any]]:
    first, last, size = array.flat[0].item(), array.flat[-1].item(), array.size
    yield f"np.full({size if array.ndim == 1 else array.shape}, {literal(first)})", np.full(array.shape, first)
    step = array.flat[1].item() - first
    if array.ndim == 1 and all(abs(number) < MAX_PROGRESSION_VALUE for number in (first, last, step)):
        yield f"np.arange({type(first)(size)})", np.arange(type(first)(size))
        yield f"np.linspace({first}, {last}, {size})", np.linspace(first, last, size)
        yield f"{first} + {step} * np.arange({size})", first + step * np.arange(size)


def _propose_list_expressions(items: list[Any]) -> Iterator[tuple[str, Any]]:
    first, second = items[:2]
    if type(first) in (bool, int, float, str):
        yield f"[{literal(first)}] * {len(items)}", [first] * len(items)
    if type(first) is type(second) is int and first != second:
        numbers = range(first, first + (second - first) * len(items), second - first)
        yield f"list({numbers})", list(numbers)


def _combine_digests(digests: list[bytes]) -> bytes:
    """Return the digest of a tuple whose parts have `digests`, or b"" if any part has none."""
    return hashlib.sha256(b"".join(digests)).digest() if digests and all(digests) else b""


def _compute_digest(value: Any) -> bytes:
    """Return b"" for a value that is small, or is not plain data."""
    item_count = value.size if type(value) is np.ndarray else len(value) if type(value) in (list, str, dict, set) else 0
    if item_count < MIN_ITEM_COUNT:
        return b""
    try:
        return hashlib.sha256(to_canonical_bytes(ValueCodec().encode_value(value))).digest()
    except TypeError:
        return b""
