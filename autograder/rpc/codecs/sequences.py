"""Lists, tuples, sets and the other standard collections of items."""

from __future__ import annotations

import array
from collections import Counter, deque
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta

from autograder.rpc.codecs.base import ATOMIC_TYPES, LEAF_TYPES, EncodedObject, EncodedValue
from autograder.rpc.codecs.numpy_types import EncodedArray
from autograder.rpc.codecs.scalars import INT64_MAX, INT64_MIN

if TYPE_CHECKING:
    from collections.abc import Sequence

    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

MIN_BULK_LENGTH = 8  # from this length, one pass over the items' types costs less than encoding each item
MAX_EQUAL_HASHES = 64  # more would make building a set or dict quadratic


def check_hash_collisions(keys: Sequence[object]) -> None:
    if max(Counter(map(hash, keys)).values(), default=0) > MAX_EQUAL_HASHES:
        raise ValueError(f"more than {MAX_EQUAL_HASHES} keys have the same hash")


class EncodedSequence(EncodedObject):
    """The base of the entries whose wire form is a list of items.

    `encode` and `decode` use one stack frame for each level, so a 900-node linked list of tuples fits the stack.
    """

    container_type: ClassVar[Any]
    items: list[EncodedValue]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        if len(value) >= MIN_BULK_LENGTH and (encoded := cls._encode_in_bulk(value, codec)):
            return encoded
        get_encoder = codec.get_encoder
        return cls([item if type(item) in ATOMIC_TYPES else get_encoder(type(item))(item, codec) for item in value])

    @classmethod
    def _encode_in_bulk(cls, value: Any, codec: ValueCodec) -> EncodedObject | None:
        item_types = set(map(type, value))
        if item_types <= ATOMIC_TYPES or (item_types == {int} and min(value) >= INT64_MIN and max(value) <= INT64_MAX):
            return cls([*value])
        if item_types in ({np.float64}, {np.int64}) and type(value) in (list, tuple):
            numbers: Any = np.fromiter(value, item_types.pop(), len(value))
            return EncodedScalarSequence(type(value) is tuple, EncodedArray.from_array(numbers))
        return None

    def decode(self, codec: ValueCodec) -> Any:
        items: list[Any] = self.items
        codec.charge_budget(len(items) + 1)
        if len(items) < MIN_BULK_LENGTH or not LEAF_TYPES.issuperset(map(type, items)):
            items = [item if type(item) in LEAF_TYPES else item.decode(codec) for item in items]
        return self.container_type(items)

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        return comparator.compare_items(actual, expected)


class EncodedList(EncodedSequence):
    python_types = (list,)
    container_type = list
    is_mutable = True

    @classmethod
    def format(cls, value: list[Any], formatter: Formatter) -> str:
        return f"[{formatter.join(value)}]"

    @classmethod
    def update_in_place(cls, target: list[Any], source: list[Any]) -> None:
        target[:] = source


class EncodedTuple(EncodedSequence):
    python_types = (tuple,)
    container_type = tuple

    @classmethod
    def format(cls, value: tuple[Any, ...], formatter: Formatter) -> str:
        return f"({formatter.join(value)},)" if len(value) == 1 else f"({formatter.join(value)})"

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return isinstance(actual, tuple)


class EncodedNamedTuple(EncodedTuple):
    type_name: Annotated[str, Meta(max_length=200)]
    field_names: Annotated[str, Meta(max_length=2000)]  # separated by spaces

    @classmethod
    def accepts(cls, value_type: type) -> bool:
        return issubclass(value_type, tuple) and bool(getattr(value_type, "_fields", None))

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls([*map(codec.encode_value, value)], type(value).__name__, " ".join(value._fields))

    def decode(self, codec: ValueCodec) -> Any:
        return codec.resolve_named_tuple(self.type_name, self.field_names)._make(codec.decode_values(self.items))

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        formatter.imports.add("from collections import namedtuple")
        return f"namedtuple({type(value).__name__!r}, {' '.join(value._fields)!r})({formatter.join(value)})"


class EncodedScalarSequence(EncodedObject):
    """A compact wire form for a long list or tuple of NumPy scalars."""

    is_tuple: bool
    numbers: EncodedArray

    def decode(self, codec: ValueCodec) -> Any:
        [length] = self.numbers.shape
        codec.charge_budget(length)
        numbers = self.numbers.decode(codec)
        return tuple(numbers) if self.is_tuple else list(numbers)


class EncodedFrozenSet(EncodedSequence):
    python_types = (frozenset,)
    container_type = frozenset

    def decode(self, codec: ValueCodec) -> Any:
        items = codec.decode_values(self.items)
        check_hash_collisions(items)
        return self.container_type(items)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        items = f"{{{', '.join(sorted(formatter.format_each(value)))}}}" if value else ""
        return items if items and type(value) is set else f"{type(value).__name__}({items})"

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        return None if actual == expected else ""


class EncodedSet(EncodedFrozenSet):
    python_types = (set,)  # type: ignore[assignment]
    container_type = set  # type: ignore[assignment]
    is_mutable = True

    @classmethod
    def update_in_place(cls, target: set[Any], source: set[Any]) -> None:
        target.clear()
        target.update(source)


class EncodedDeque(EncodedSequence):
    python_types = (deque,)
    is_mutable = True
    max_length: int | None

    @classmethod
    def encode(cls, value: deque[Any], codec: ValueCodec) -> EncodedValue:
        return cls([*map(codec.encode_value, value)], value.maxlen)

    def decode(self, codec: ValueCodec) -> deque[Any]:
        return deque(codec.decode_values(self.items), self.max_length)

    @classmethod
    def format(cls, value: deque[Any], formatter: Formatter) -> str:
        return formatter.format_constructor(deque, [*value], value.maxlen)

    @classmethod
    def update_in_place(cls, target: deque[Any], source: deque[Any]) -> None:
        target.clear()
        target.extend(source)


class EncodedByteArray(EncodedObject):
    python_types = (bytearray,)
    is_mutable = True
    content: bytes

    @classmethod
    def encode(cls, value: bytearray, codec: ValueCodec) -> EncodedValue:
        return cls(bytes(value))

    def decode(self, codec: ValueCodec) -> bytearray:
        return bytearray(self.content)

    @classmethod
    def update_in_place(cls, target: bytearray, source: bytearray) -> None:
        target[:] = source


class EncodedTypedArray(EncodedObject):
    python_types = (array.array,)
    is_mutable = True
    type_code: str
    content: EncodedValue

    @classmethod
    def encode(cls, value: array.array[Any], codec: ValueCodec) -> EncodedValue:
        return cls(value.typecode, codec.encode_value(value.tolist()))

    def decode(self, codec: ValueCodec) -> array.array[Any]:
        return array.array(self.type_code, codec.decode_as(self.content, list))

    @classmethod
    def format(cls, value: array.array[Any], formatter: Formatter) -> str:
        return formatter.format_constructor(array.array, value.typecode, value.tolist())

    @classmethod
    def update_in_place(cls, target: array.array[Any], source: array.array[Any]) -> None:
        target[:] = source
