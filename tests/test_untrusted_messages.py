"""No message from a worker can harm the grader process, or count as anything but the student's failure."""

import array
import datetime
import random
import tracemalloc
from collections import defaultdict, deque
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import pytest
from rpc_helpers import create_client, transmit_message
from test_values import COLUMNS, DAYS, TABLE, TABLES, Point

from autograder.checks import as_array, assert_same, brief
from autograder.results import SourceLocation
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.codecs.mappings import EncodedDict
from autograder.rpc.codecs.numpy_types import EncodedArray
from autograder.rpc.codecs.pandas_tables import EncodedDataFrame, EncodedIndex
from autograder.rpc.codecs.references import (
    EncodedClass,
    EncodedExceptionClass,
    EncodedInstance,
    EncodedIterator,
    EncodedPath,
    GlobalName,
    ReceiverReference,
    SenderReference,
)
from autograder.rpc.codecs.scalars import EncodedDecimal, EncodedFraction, EncodedInt, EncodedRange, EncodedSlice
from autograder.rpc.codecs.sequences import EncodedList, EncodedNamedTuple, EncodedSet, EncodedTuple
from autograder.rpc.exceptions import encode_exception, get_remote_error
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.messages import (
    Call,
    ChangedArgument,
    FixtureChanges,
    FixtureSnapshot,
    Operation,
    Patch,
    Raised,
    Returned,
    SubstituteName,
)
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.interpretation import interpret_exception
from autograder.runner.model import Transcript
from autograder.runner.reproduction import format_calls

CALLBACK = ReceiverReference(0)


@pytest.mark.parametrize(
    "call",
    [
        *(Call(target, []) for target in (ReceiverReference(1), ReceiverReference(-1), GlobalName("f"))),
        Call(SubstituteName("f"), []),
        Call(Operation("getattr"), [CALLBACK, "__globals__"]),
        Call(CALLBACK, [], repeat_count=10**9),
        Call(CALLBACK, [], fixtures=FixtureSnapshot("", {}, "", [Patch("os", "sep", "!")], False)),
    ],
)
def test_only_a_function_that_was_passed_can_be_called_back(call):
    with pytest.raises(SubmissionFailure, match="interfered"):
        create_client(lambda _, handle_callback: handle_callback(call)).get_attribute("f")(lambda: None)


def test_no_file_is_written_outside_the_checks_directory(tmp_path):
    (tmp_path / "inside").mkdir()
    source = SimpleNamespace(
        get_temp_directory=lambda: tmp_path / "inside",
        is_capturing_output=bool,
        list_attribute_patches=list,
        list_item_patches=list,
    )
    for name in ("../outside", str(tmp_path / "outside")):
        client = create_client(lambda *_, name=name: Returned(None, fixtures=FixtureChanges({name: b""}, "", "")))
        with pytest.raises(SubmissionFailure, match="cannot read"), client.open_fixture_scope(source):
            client.get_attribute("f")()
    assert not (tmp_path / "outside").exists()


def run_check_against(message):
    """Do everything that a check and its report may do with `message`, and return the outcome."""

    def send_request(request, handle_callback):
        if len(client.log.records) > 20:
            raise SubmissionFailure("out of time")
        if not isinstance(message, Call):
            return message
        response = handle_callback(message) if len(client.log.records) == 1 else None
        return response if isinstance(response, Returned) else Returned(1)

    client = create_client(send_request)
    try:
        with client.open_fixture_scope(None):
            value = client.get_attribute("f")([[1], {2: np.zeros(2)}], np.random.default_rng(0), lambda *args: args)
            assert len(brief(value)) < 1100
            with suppress(AssertionError):
                as_array(value, (2,))
            client.get_attribute("f")(value)
            assert_same(value, ["never"])
    except (Exception, SubmissionFailure) as error:
        is_expected = isinstance(error, AssertionError | SubmissionFailure | ArithmeticError | TypeError | ValueError)
        assert is_expected or get_remote_error(error), repr(error)
        failure = interpret_exception(error, client.log.last_result, has_called=True)
        transcript = Transcript(client.log.records, client.callbacks.get_history, is_stateful=True)
        (failure.message + format_calls(transcript)).encode()
        return failure.outcome
    raise AssertionError("the check passed")


def build_nested_value(depth, entry=EncodedList):
    encoded = 1
    for _ in range(depth):
        encoded = entry([encoded])
    return encoded


HUGE = EncodedInt(b"\x7f" * 99_000)
LONG_INDEX = EncodedIndex(EncodedRange(0, 900_000, 1))
COSTLY_VALUES = {
    "deep": build_nested_value(300),
    "deeper": build_nested_value(5000, EncodedTuple),
    "huge int": EncodedList([HUGE, EncodedFraction(HUGE, 3), EncodedSlice(HUGE, 1, 1), EncodedRange(HUGE, HUGE, 1)]),
    "fraction from text": EncodedFraction("1e999999999", None),
    "huge decimal": EncodedDecimal("1e999999999"),
    "huge range": EncodedRange(0, 10**15, 1),
    "empty rows": EncodedArray("<f8", (10**9, 0), b""),
    "many axes": EncodedArray("|i1", (2,) * 20 + (1,) * 40, bytes(2**20)),
    "pointers": EncodedArray("|O8", (1,), bytes(8)),
    "equal hashes": EncodedSet([EncodedInt((n * (2**61 - 1)).to_bytes(12, "big")) for n in range(20_000)]),
    "many classes": EncodedList([EncodedNamedTuple([1], f"T{n}", "a") for n in range(50_000)]),
    "padded columns": EncodedDataFrame(LONG_INDEX, LONG_INDEX, [EncodedArray("<f8", (1,), bytes(8))] * 500),
}


@pytest.mark.parametrize("name", COSTLY_VALUES)
def test_a_costly_value_is_the_students_failure(name):
    assert run_check_against(Returned(COSTLY_VALUES[name])) == "failed"


@pytest.mark.parametrize("get_next", [EncodedClass("int"), CALLBACK])
def test_an_iterator_must_cost_its_sender_a_call_for_each_item(get_next):
    with pytest.raises(ValueError, match="Expected"):
        transmit_message(Returned(EncodedIterator([], get_next)))


def test_alias_links_create_no_cycle_and_no_larger_value():
    empty = EncodedList([])
    doubling = EncodedList([EncodedList(["x" * 1000]), *[EncodedList([empty, empty])] * 40])
    part_count = 5  # the mutable parts of the arguments
    links = [(part_count + 1 + 3 * level + side, part_count + 3 * level) for level in range(40) for side in (0, 1)]
    client = create_client(lambda *_: Returned(doubling, [], links))
    tracemalloc.start()
    value = client.get_attribute("f")([[1], {2: np.zeros(2)}], np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert value[-1] == [[], []] and peak < 10**6
    outer = [[]]
    response = Returned(None, [ChangedArgument(0, build_nested_value(3))], [(2, 1), (3, 0), (4, 1)])
    create_client(lambda *_: response).get_attribute("f")(outer)
    assert "..." not in repr(outer)


def list_valid_messages():
    encode = ValueCodec().encode_value
    plain = [1.5, "é", 2**70, Fraction(1, 3), Decimal(1), Point(1, {2}), deque([1]), defaultdict(int, a=1), 1j]
    plain += [np.arange(2.0), np.float32(1), np.array([None, "a"]), np.random.default_rng(0), {1: 2}.items(), range(2)]
    plain += [datetime.datetime(2024, 1, 1, tzinfo=ZoneInfo("UTC")), array.array("i", [1]), *TABLE.iloc[0, 6:]]
    plain += [TABLE[name] for name in COLUMNS] + [TABLES[5], pd.Series([1, 2, 3], DAYS), [np.float64(1)] * 9]
    error = encode_exception(type("Own", (KeyError,), {})([1], 2), SourceLocation("cell 1", 1, "f", "here"))
    values = [*map(encode, plain), SenderReference(0, "A object"), EncodedSet([SenderReference(1, "method")]), CALLBACK]
    values += [EncodedIterator([1], SenderReference(0, "")), EncodedExceptionClass(error.hierarchy), error]
    values += [EncodedPath("a"), EncodedInstance("A", encode({"x": 1})), encode_exception(OSError(2, "no", "a"))]
    changed = ChangedArgument(0, EncodedList([EncodedDict([2], [encode(np.ones(2))]), EncodedList([])]))
    changes = Returned(EncodedList([1]), [changed], [(5, 1), (6, 2), (8, 3), (9, 0)])
    return [
        *map(Returned, values),
        *(Call(CALLBACK, [value]) for value in values[::4]),
        *[Raised(error), Raised(error, changes), changes] * 5,
    ]


def to_untyped(message):
    return msgspec.msgpack.decode(to_canonical_bytes(message))


def list_subtrees(tree):
    yield tree
    for part in tree.values() if type(tree) is dict else tree if type(tree) is list else ():
        yield from list_subtrees(part)


def mutate_message(message, rng, replacements):
    tree = to_untyped(message)
    for _ in range(rng.choice([1, 1, 2, 4])):
        node = rng.choice([part for part in list_subtrees(tree) if type(part) is list])
        index = rng.randrange(len(node) + 1)
        node[index : index + rng.choice([0, 1, 1, 1])] = [to_untyped(rng.choice(replacements))][: rng.randrange(8)]
    return tree


@pytest.mark.filterwarnings("ignore")
def test_no_mutated_message_is_a_grader_error():
    rng, messages = random.Random(0), list_valid_messages()
    odd = [-1, 2**63, 10**9, float("nan"), "", b"", {}, {1: []}, [], [[]], True, HUGE, msgspec.msgpack.Ext(1, b"")]
    replacements = [*odd * 30, *(part for message in messages for part in list_subtrees(to_untyped(message)))]
    well_typed_count = 0
    for _ in range(6000):
        try:
            message = transmit_message(mutate_message(rng.choice(messages), rng, replacements))
        except ValueError:  # which a session reports as a protocol violation
            continue
        well_typed_count += 1
        assert run_check_against(message) == "failed", message
    assert well_typed_count > 500
