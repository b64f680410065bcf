"""Values that cross between a check and a student's code keep their type and their structure."""

import array
import datetime
import io
import random
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from pathlib import Path, PurePath
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from rpc_helpers import make_remote, transmit_message

from autograder.checks import assert_same
from autograder.rpc.codecs.references import GlobalName
from autograder.rpc.failures import UnsupportedValue
from autograder.rpc.formatting import Formatter
from autograder.rpc.messages import Returned
from autograder.rpc.value_codec import ValueCodec
from autograder.runtime.codec import ServerCodec
from autograder.runtime.namespace import StudentNamespace

Point = namedtuple("Point", "x y")


def round_trip(value):
    return ValueCodec().decode_value(transmit_message(Returned(ValueCodec().encode_value(value))).value)


def evaluate_literal(value):
    formatter, scope = Formatter(), {"np": np, "pd": pd}
    text = formatter.format_value(value)
    exec("\n".join(formatter.imports), scope)
    return eval(text, scope)


def describe_structure(value):
    """Equal only for values whose every part has the same type and content."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return type(value), value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return type(value), getattr(value, "default_factory", None), [*map(describe_structure, value.items())]
    if isinstance(value, set | frozenset):
        return type(value), sorted(repr(describe_structure(item)) for item in value)
    if isinstance(value, list | tuple | deque):
        return type(value).__name__, getattr(value, "maxlen", None), [*map(describe_structure, value)]
    return type(value), hex(value) if type(value) is int else repr(value)


def test_a_long_linked_list_crosses():
    chain = None
    for item in range(600):
        chain = item, chain
    assert make_remote(lambda x: x)(chain) == chain


def test_a_function_that_was_imported_lazily_may_be_an_argument():
    namespace = {}
    exec("lazy from colorsys import rgb_to_hsv", namespace)
    codec = ServerCodec(StudentNamespace(namespace), [], None)
    assert codec.decode_value(GlobalName("rgb_to_hsv"))(0, 0, 0) == (0, 0, 0)


atoms = st.one_of(
    st.none(),
    st.booleans(),
    st.integers() | st.sampled_from([19, 5000]).map(lambda digits: -(10**digits)),
    st.floats(),
    st.complex_numbers(allow_nan=False).filter(lambda z: z.real and z.imag),
    st.text(st.sampled_from("a'\"\\\n\0é\ud800😀")),
    st.binary(),
    st.fractions(),
    st.decimals().filter(lambda number: not number.is_snan()),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, datetime.UTC, ZoneInfo("Europe/Oslo")])).map(
        lambda moment: moment if isinstance(moment.tzinfo, ZoneInfo) else moment.replace(fold=0)
    ),
    st.timedeltas(),
    st.sampled_from([range(1, 9, 2), range(2**70, 2**70 + 2), int, list]),
)
keys = atoms | st.tuples(atoms) | st.frozensets(atoms, max_size=2)
values = st.recursive(
    atoms | st.sets(keys, max_size=3) | st.sampled_from([bytearray(b"a"), array.array("d", [1.5]), slice(1, None)]),
    lambda parts: st.one_of(
        st.tuples(st.sampled_from([list, tuple, deque, lambda items: deque(items, 9)]), st.lists(parts, max_size=3)),
        st.tuples(
            st.sampled_from([dict, OrderedDict, lambda items: defaultdict(list, items)]),
            st.dictionaries(keys, parts, max_size=3),
        ),
        st.tuples(st.just(Point._make), st.tuples(parts, parts)),
        st.tuples(st.just(Counter), st.text("abc")),
    ).map(lambda pair: pair[0](pair[1])),
    max_leaves=6,
)
DAYS = pd.date_range("2024-03-30", periods=3)
COLUMNS = {
    "int": [1, 2, 3],
    "float": [1.5, np.nan, np.inf],
    "text": ["a", None, "é"],
    "mixed": [1, "a", (2, 3)],
    "nullable": pd.array([1, None, 3], dtype="Int64"),
    "category": pd.Categorical(["b", "a", None], ["b", "a"], ordered=True),
    "cut": pd.cut([1, 5, 9], [0, 4, 10]),
    "date": DAYS,
    "zoned": DAYS.tz_localize("Europe/Oslo"),
    "duration": DAYS - DAYS[0],
    "month": DAYS.to_period("M"),
}
TABLE = pd.DataFrame(COLUMNS)
TABLES = [
    TABLE,
    TABLE.iloc[:0, :2],
    TABLE[[]],
    TABLE[["int", "int"]].set_axis([5, 5, 2]),
    TABLE.set_index(["int", "date"])["float"],
    TABLE.groupby("text")[["int"]].agg(["min", "max"]),
    *(pd.Series([1, 2, 3], TABLE[name], name="n") for name in ("category", "cut", "zoned", "month")),
]


def test_a_frozendict_is_plain_data():
    frozen = frozendict({(1, 2): [0.3]})
    assert {type(copy) for copy in (round_trip(frozen), evaluate_literal(frozen))} == {frozendict}
    assert round_trip(frozen) == evaluate_literal(frozen) == frozen
    assert_same(frozendict({(1, 2): [0.1 + 0.2]}), frozen)
    with pytest.raises(AssertionError):
        assert_same(frozendict({(1, 2): [0.4]}), frozen)


def assert_tables_equal(actual, expected, **options):
    (pd.testing.assert_frame_equal if expected.ndim == 2 else pd.testing.assert_series_equal)(
        actual, expected, **options
    )


@settings(max_examples=150)
@given(values)
def test_plain_values_keep_their_types_and_can_be_pasted(value):
    assert describe_structure(round_trip(value)) == describe_structure(value)
    assert describe_structure(evaluate_literal(value)) == describe_structure(value)


@settings(max_examples=60)
@given(arrays.arrays(arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_side=0)))
def test_arrays_keep_their_dtype_and_shape(value):
    assert describe_structure(round_trip(value.T)) == describe_structure(value.T)
    assert round_trip(value).flags.writeable


@pytest.mark.parametrize("table", [*TABLES, pd.Series([1, 2, 3], DAYS)])
def test_tables_keep_their_labels_and_dtypes_and_can_be_pasted(table):
    assert_tables_equal(round_trip(table), table)
    assert_same(evaluate_literal(table), table)


def test_pandas_scalars_cross():
    scalars = [*TABLE.iloc[0, 6:], pd.NA, pd.NaT]
    assert repr(round_trip(scalars)) == repr(evaluate_literal(scalars)) == repr(scalars)


def test_changes_come_back_into_the_very_objects():
    def step(model):
        model["rows"].reverse()
        model["rows"][0][0] = 2.0
        model["weights"] += 1
        model["pair"][1].add(5)
        model["table"].loc[0, "int"] = 7
        model["bias"] = model["bias"] + 1
        return model["rows"]

    rows, weights, bias, observed, table = [[1], [2]], np.zeros(2), np.zeros(1), set(), TABLE[["int"]].copy()
    first, second = rows
    model = {"rows": rows, "weights": weights, "bias": bias, "pair": (0, observed), "table": table}
    assert make_remote(step)(model) is rows
    assert rows[0] is second and rows[1] is first and repr(second) == "[2.0]"
    assert (weights.tolist(), observed, table.loc[0, "int"]) == ([1, 1], {5}, 7)
    assert (bias.tolist(), model["bias"].tolist()) == ([0], [1])


def test_shared_parts_stay_shared_and_copies_stay_copies():
    grid = make_remote(lambda: [[0]] * 2 + [[0]])()
    assert grid[0] is grid[1] is not grid[2]
    shallow = make_remote(list)(grid)
    assert shallow is not grid and shallow[2] is grid[2]


def test_a_change_before_an_exception_comes_back():
    items = [1]
    with pytest.raises(IndexError):
        make_remote(lambda items: (items.pop(), items.pop()))(items)
    assert items == []


def test_iterators_are_lazy_both_ways():
    doubled = make_remote(lambda sources: (2 * item for item in sources[0]))([iter(range(10**12))])
    assert [next(doubled), next(doubled)] == [0, 2]


@pytest.mark.parametrize("value", [object(), random.Random(), io.StringIO(), [random.Random()]])
def test_what_cannot_cross_is_named(value):
    type_name = type(value[0] if isinstance(value, list) else value).__name__
    with pytest.raises(UnsupportedValue, match=f"type {type_name} cannot"):
        make_remote(print)(value)
    with pytest.raises(AssertionError, match=f"{type_name} object"):
        assert_same(make_remote(lambda: value)(), 1)


def test_an_expected_value_never_reaches_the_student():
    observed = []

    class Agreeable:
        __eq__ = __sub__ = __rsub__ = __lt__ = __le__ = lambda self, other: observed.append(other) or True

    answer = make_remote(Agreeable)()
    assert not any([answer == 42, [answer] == [42], answer == pytest.approx(42)])
    for compare in (lambda: answer - 42, lambda: 42 - answer, lambda: np.testing.assert_allclose(answer, 42)):
        with pytest.raises((TypeError, AssertionError)):
            compare()
    assert observed == []


def test_a_returned_path_cannot_be_opened():
    assert type(make_remote(lambda: Path(__file__))()) is type(PurePath())
