"""Comparisons that check in stages: missing, type, shape, finite, values. Broadcasting never decides.

The `as_` helpers and `assert_close` accept any container that holds the right values. `assert_same` does not.
"""

import array
import math
from collections import deque
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Sequence, ValuesView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from types import GeneratorType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.checks.mismatch import Mismatch
from autograder.rpc.codecs.pandas_tables import is_pandas
from autograder.rpc.comparison import Comparator, get_type_name
from autograder.rpc.formatting import brief
from autograder.rpc.proxies import RemoteProxy

MAX_ITEM_COUNT = 1_000_000
MAX_COMPARED_ITEMS = 1000  # of an iterator, which may be infinite
MAX_NESTING_DEPTH = 8
MAX_ROUNDING_NOISE = 1e-11
ORDERED_ITERABLES = (range, deque, array.array, bytearray, KeysView, ValuesView, ItemsView, Iterator, RemoteProxy)
NUMBER_TYPES = (int, float, np.number, Fraction, Decimal)
PLAIN_NUMBER_TYPES = frozenset({int, float, np.float64, np.int64})

type Shape = tuple[int | None, ...]  # None matches any length


def as_items(value: object, length: int | None = None, what: str = "") -> Sequence[Any]:
    """Return the items of an ordered container, such as a pair or a list of splits."""
    expected = "a sequence" if length is None else f"a sequence of {length}"
    items = _list_items(value)
    if items is None:
        raise Mismatch(_describe_value(value), expected, what)
    if length is not None and len(items) != length:
        shown = value if isinstance(value, np.ndarray) else items
        raise Mismatch(f"{len(items)} items, {brief(shown)},", expected, what)
    return items


def as_array(value: object, shape: Shape, what: str = "") -> NDArray[np.float64]:
    """Return `value` as finite floats in `shape`."""
    numbers = _to_shaped_array(value, shape, what, "numbers").astype(np.float64, copy=False)
    if not np.isfinite(numbers).all():
        raise Mismatch(brief(numbers), "finite numbers, with no nan or inf", what)
    return numbers


def as_number(value: object, what: str = "") -> float:
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    return float(as_array(value, (), what))


def as_indices(value: object, length: int | None = None, what: str = "") -> NDArray[np.intp]:
    """Return `value` as a flat array of integers. Floats and booleans are not indices."""
    indices = _to_shaped_array(value, (length,), what, "integer indices")
    if indices.size and indices.dtype.kind not in "iu":
        raise Mismatch(brief(indices), "integer indices, not floats", what)
    return indices.astype(np.intp, copy=False)


def assert_close(
    value: object, expected: ArrayLike, what: str = "", *, rtol: float = 1e-9, atol: ArrayLike = 0.0
) -> None:
    """Assert the shape of `expected`, with each entry within `atol + rtol * abs(expected)` of it."""
    expected = np.asarray(expected, dtype=np.float64)
    actual = as_array(value, expected.shape, what)
    error, tolerance = np.abs(actual - expected), rtol * np.abs(expected) + np.asarray(atol)
    if (error <= tolerance).all():
        return
    tolerance = np.broadcast_to(tolerance, expected.shape)
    worst = np.unravel_index(np.argmax(error - tolerance), expected.shape)
    entry = f"entry {', '.join(map(str, worst))}" if worst else "it"
    is_obvious = expected.size <= 6 and error[worst] > 1e-3 * abs(expected[worst])
    remark = "" if is_obvious else f"\n({entry} is off by {error[worst]:.2g}; rounding explains {tolerance[worst]:.2g})"
    raise Mismatch(brief(actual), brief(_remove_rounding_noise(expected, atol)), what, remark)


def assert_partition(parts: Iterable[object], n: int, what: str = "its parts") -> None:
    """Assert that `parts` together hold each of 0 ... n-1 exactly once."""
    indices = np.concatenate([np.zeros(0, np.intp), *(as_indices(part) for part in parts)])
    if len(indices) == n and (np.sort(indices) == np.arange(n)).all():
        return
    if out_of_range := indices[(indices < 0) | (indices >= n)].tolist():
        raise AssertionError(f"has index {out_of_range[0]} in {what}, but the points are numbered 0 to {n - 1}.")
    counts = np.bincount(indices, minlength=n)
    if counts.max() > 1:
        raise AssertionError(f"has index {counts.argmax()} more than once in {what}.")
    raise AssertionError(f"leaves index {counts.argmin()} out of {what}.")


def assert_same(value: object, expected: object, what: str = "", *, rtol: float = 1e-9, atol: float = 1e-12) -> None:
    """Assert equal values of equal types: a list is not a tuple, nor True 1. NaN equals NaN, and floats may round."""
    if isinstance(expected, Iterator) and not isinstance(expected, RemoteProxy):
        if not isinstance(value, Iterator):
            raise Mismatch(_describe_value(value), "an iterator, such as a generator", what)
        expected = list(islice(expected, MAX_COMPARED_ITEMS))
        value = list(islice(value, min(len(expected) + 1, MAX_COMPARED_ITEMS)))
    difference = Comparator(rtol, atol).find_difference(value, expected)
    if difference is not None:
        remark = f"\n({difference})" if difference else ""
        raise Mismatch(brief(value), brief(_remove_rounding_noise(expected, atol)), what, remark)


def _remove_rounding_noise(expected: Any, atol: ArrayLike) -> Any:
    """Replace floats such as 6.1e-17 by 0.0, if the tolerance cannot tell them from it."""
    if type(expected) in (list, tuple) and len(expected) <= MAX_COMPARED_ITEMS:
        return type(expected)(_remove_rounding_noise(item, atol) for item in expected)
    if not isinstance(expected, float | np.ndarray) or np.asarray(expected).dtype.kind != "f":
        return expected
    return np.where(np.abs(expected) <= np.minimum(atol, MAX_ROUNDING_NOISE), 0.0, expected)[()]


def _describe_value(value: object) -> str:
    if value is None:
        return "None"
    return f"a {value._description}" if isinstance(value, RemoteProxy) else f"the {get_type_name(value)} {brief(value)}"


def _list_items(value: object) -> Sequence[Any] | None:
    """Return the items of an ordered container, or None for any other value."""
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, np.ndarray) or (is_pandas(value) and hasattr(value, "__array__")):
        return list(np.asarray(value)) if np.asarray(value).ndim else None
    if not isinstance(value, ORDERED_ITERABLES):
        return None
    try:
        iterator = iter(value)
    except TypeError:  # a proxy for an object that is not iterable
        return None
    items = list(islice(iterator, MAX_ITEM_COUNT + 1))
    assert len(items) <= MAX_ITEM_COUNT, "returned a sequence that does not end."
    return items


def _to_nested_numbers(value: Any, what: str, expected: str, depth: int = 0) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "iuf":
        return value
    if isinstance(value, NUMBER_TYPES) and not isinstance(value, bool | np.complexfloating):
        return float(value) if isinstance(value, Fraction | Decimal) else value
    may_nest = depth < MAX_NESTING_DEPTH and not (isinstance(value, np.ndarray) and value.dtype.kind in "bc")
    if type(value) is GeneratorType and may_nest:  # an inner generator may read the outer one's loop variable
        value = (_to_nested_numbers(v, what, expected, depth + 1) if type(v) is GeneratorType else v for v in value)
    items = _list_items(value) if may_nest else None
    if items is None:
        actual = f"something that holds {_describe_value(value)}" if depth else _describe_value(value)
        raise Mismatch(actual, expected, what)
    if PLAIN_NUMBER_TYPES.issuperset(map(type, items)):
        return items
    return [_to_nested_numbers(item, what, expected, depth + 1) for item in items]


def _to_shaped_array(value: object, shape: Shape, what: str, noun: str) -> NDArray[Any]:
    if type(value) is np.ndarray and value.dtype.kind in "iuf" and _matches_shape(value, shape):
        return value
    sizes = ", ".join("n" if size is None else str(size) for size in shape)
    shape_text = f"({sizes},)" if len(shape) == 1 else f"({sizes})"
    expected = f"{noun} in the shape {shape_text}" if shape else "a single number"
    nested = _to_nested_numbers(value, what, expected)
    try:
        numbers = np.asarray(nested)
    except ValueError:
        raise Mismatch(f"rows of different lengths, {brief(nested)},", expected, what) from None
    if _matches_shape(numbers, shape):
        return numbers
    actual = f"the shape {numbers.shape}, {brief(numbers)}," if numbers.ndim else f"the single number {brief(numbers)}"
    raise Mismatch(actual, expected, what)


def _matches_shape(numbers: NDArray[Any], shape: Shape) -> bool:
    return numbers.shape == shape or (
        numbers.ndim == len(shape)
        and all(size in (None, actual) for size, actual in zip(shape, numbers.shape, strict=True))
    )
