"""Encoding and decoding plain data. Decoding trusts nothing, and runs no code of the sender's."""

from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from autograder.rpc.codecs.base import ATOMIC_TYPES, LEAF_TYPES, EncodedValue
from autograder.rpc.codecs.references import EncodedException, Reference, SenderReference
from autograder.rpc.codecs.registry import ENTRIES, find_entry

MAX_DECODED_VALUES = 2_000_000  # in one message, including those that a range or an empty array implies
NAMED_TUPLE_COST = 2000  # the time to create a class, in plain values

type Encoder = Callable[[Any, ValueCodec], EncodedValue]

_EXACT_TYPE_ENCODERS: dict[type, Encoder] = {
    python_type: entry.encode for entry in ENTRIES for python_type in entry.python_types
}


class ValueCodec:
    """Handles plain data only. `ConnectionCodec` adds references."""

    def __init__(self, budget: int = MAX_DECODED_VALUES) -> None:
        self.remaining_budget = budget

    def encode_value(self, value: Any) -> EncodedValue:
        """Raise TypeError if `value` holds anything that is not plain data."""
        value_type = type(value)
        if value_type in ATOMIC_TYPES:
            return value  # type: ignore[no-any-return]
        return (_EXACT_TYPE_ENCODERS.get(value_type) or self.get_encoder(value_type))(value, self)

    def get_encoder(self, value_type: type) -> Encoder:
        if encoder := _EXACT_TYPE_ENCODERS.get(value_type):
            return encoder
        entry = find_entry(value_type)
        return SenderReference.encode if entry is not EncodedException and self.is_opaque(value_type) else entry.encode

    def encode_opaque(self, value: object) -> EncodedValue:
        return self.encode_reference(value, SenderReference)

    def encode_reference(self, value: Any, entry: type[Reference]) -> EncodedValue:
        raise TypeError(f"a value of type {type(value).__name__} is not plain data")

    def is_opaque(self, value_type: type) -> bool:
        """Return whether instances cross by reference even if `value_type` derives from a plain type."""
        return False

    def decode_value(self, encoded: EncodedValue) -> Any:
        """Raise OverflowError past the budget, and any other Exception on invalid contents."""
        return encoded if type(encoded) in LEAF_TYPES else encoded.decode(self)  # type: ignore[union-attr]

    def decode_values(self, encoded_values: Sequence[Any]) -> list[Any]:
        self.charge_budget(len(encoded_values) + 1)
        return [item if type(item) in LEAF_TYPES else item.decode(self) for item in encoded_values]

    def decode_as(self, encoded: EncodedValue, expected_type: Any) -> Any:
        value = self.decode_value(encoded)
        if not issubclass(type(value), expected_type):
            raise ValueError(f"expected {expected_type}, but the value is of type {type(value).__name__}")
        return value

    def decode_reference(self, reference: Reference) -> Any:
        raise ValueError(f"{type(reference).__name__} is not plain data")

    def resolve_named_tuple(self, type_name: str, field_names: str) -> Any:
        miss_count = _create_named_tuple.cache_info().misses
        tuple_type = _create_named_tuple(type_name, field_names)
        self.charge_budget(NAMED_TUPLE_COST * (_create_named_tuple.cache_info().misses - miss_count))
        return tuple_type

    def charge_budget(self, value_count: int) -> None:
        self.remaining_budget -= value_count
        if self.remaining_budget < 0:
            raise OverflowError(f"the message holds more than {MAX_DECODED_VALUES:,} values")


@lru_cache(maxsize=64)
def _create_named_tuple(type_name: str, field_names: str) -> Any:
    return namedtuple(type_name, field_names, rename=True)
