"""The comparison helpers: which values they accept, and their messages."""

import array
from collections import Counter, OrderedDict, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from rpc_helpers import make_remote

from autograder.checks import (
    as_array,
    as_indices,
    as_items,
    as_number,
    assert_close,
    assert_partition,
    assert_same,
    brief,
)

NAN = float("nan")
TABLE = pd.DataFrame({"a": [1, 2], "b": [0.5, NAN]})
CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "deque": deque,
    "ndarray": np.array,
    "object array": lambda items: np.array(items, object),
    "array.array": lambda items: array.array("l", items),
    "memoryview": lambda items: memoryview(array.array("l", items)),
    "range": lambda items: range(items[0], items[-1] + 1),
    "keys": lambda items: dict.fromkeys(items).keys(),
    "values": lambda items: dict(enumerate(items)).values(),
    "generator": lambda items: (item for item in items),
    "map": lambda items: map(np.int32, items),
    "Series": pd.Series,
    "Index": pd.Index,
    "own class": lambda items: type("Row", (), {"__getitem__": lambda self, index: items[index]})(),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_any_ordered_container_is_accepted(name):
    answer = make_remote(CONTAINERS[name])
    assert list(as_items(answer([1, 2]), 2)) == as_indices(answer([1, 2]), 2).tolist() == [1, 2]
    assert_close([answer([1, 2]), answer([3, 4])], [[1, 2], [3, 4]])
    with pytest.raises(AssertionError):
        assert_close(answer([1, 2]), [2, 1])


@pytest.mark.parametrize("number", [2, 2.0, np.float32(2), np.array(2), Fraction(2), Decimal(2)])
def test_any_number_type_is_accepted(number):
    assert as_number(number) == 2


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([NAN, {1: (0.1 + 0.2,)}], [NAN, {1: (0.3,)}]),
        (3, 3.0),
        (np.int64(3), 3),
        (Counter("aa"), {"a": 2}),
        (complex(NAN, 0), complex(NAN, 0)),
        (Decimal("NaN"), Decimal("NaN")),
        ({1: 2}.values(), {3: 2}.values()),
        (TABLE.astype({"a": float, "b": "Float64"}).rename_axis("row"), TABLE),
        (pd.Index([0, 1]), pd.RangeIndex(2)),
    ],
)
def test_equivalent_values_are_accepted(actual, expected):
    assert_same(make_remote(lambda: actual)(), expected)


@pytest.mark.parametrize(
    ("compare", "message"),
    [
        (lambda: assert_same((1,), [1]), "returned (1,)\nexpected [1]\n(tuple where there should be list)"),
        (lambda: assert_same([True], [1]), "returned [True]\nexpected [1]\n(bool where there should be int)"),
        (lambda: assert_same(2.0, 2), "returned 2.0\nexpected 2\n(float where there should be int)"),
        (lambda: assert_same(10**20 + 1, 10**20), f"returned {10**20 + 1}\nexpected {10**20}"),
        (lambda: assert_same(None, "a"), "returned None\nexpected 'a'"),
        (lambda: assert_same({1: 2}, {2: 2}), "returned {1: 2}\nexpected {2: 2}\n(the keys differ)"),
        (lambda: assert_same(OrderedDict(a=1, b=2), OrderedDict(b=2, a=1)), "(the keys are in another order)"),
        (lambda: assert_same([1], iter([1])), "returned the list [1]\nexpected an iterator, such as a generator"),
        (
            lambda: assert_same(iter(range(10**12)), iter([0])),
            "returned [0, 1]\nexpected [0]\n(length 2 where it should be 1)",
        ),
        (
            lambda: assert_same(TABLE.fillna(0), TABLE),
            "returned\n   a    b\n0  1  0.5\n1  2  0.0\nexpected\n   a    b\n0  1  0.5\n1  2  NaN\n"
            "(column 'b' differs)",
        ),
        (lambda: assert_same(TABLE[["a"]], TABLE), "(the list of columns differs)"),
        (lambda: assert_same(TABLE[::-1], TABLE), "(the index differs)"),
        (lambda: assert_same(TABLE[["a"]], TABLE["a"]), "(DataFrame where there should be Series)"),
        (lambda: as_array({1, 2}, (2,)), "returned the set {1, 2}\nexpected numbers in the shape (2,)"),
        (
            lambda: as_array([[1], [2]], (2,)),
            "returned the shape (2, 1), [[1], [2]],\nexpected numbers in the shape (2,)",
        ),
        (lambda: as_number(NAN), "returned nan\nexpected finite numbers, with no nan or inf"),
        (lambda: as_number("1"), "returned the str '1'\nexpected a single number"),
        (lambda: as_indices([1.0]), "returned [1.0]\nexpected integer indices, not floats"),
        (lambda: assert_close([1, 2], [1, 3], "y"), "returned [1.0, 2.0] as y\nexpected [1.0, 3.0]"),
        (lambda: assert_partition([[0], [2]], 3), "leaves index 1 out of its parts."),
    ],
)
def test_a_mismatch_has_a_clear_message(compare, message):
    with pytest.raises(AssertionError) as failure:
        compare()
    assert str(failure.value).endswith(message)


def test_showing_a_value_runs_none_of_the_students_code():
    loud = type("Loud", (), {"__repr__": lambda self: 1 / 0, "__str__": lambda self: 1 / 0})
    for text in map(brief, make_remote(lambda: [deque([loud()]), np.array([loud()]), pd.Series([loud()])])()):
        assert "<Loud object>" in text


def test_a_generator_of_generators_is_read_row_by_row():
    rows = ((x**power for power in range(3)) for x in (2, 3))
    assert as_array(rows, (2, 3)).tolist() == [[1, 2, 4], [1, 3, 9]]
