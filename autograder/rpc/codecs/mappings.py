"""Dictionaries and their views."""

from __future__ import annotations

import builtins
from collections import Counter, OrderedDict, defaultdict
from collections.abc import ItemsView, KeysView, ValuesView
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.sequences import check_hash_collisions

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

# `frozendict` is not a subclass of dict, and a handout may run on a Python older than 3.15, which lacks it.
FROZEN_DICT_TYPES: tuple[Any, ...] = (builtins.frozendict,) if hasattr(builtins, "frozendict") else ()
DICT_TYPES: tuple[Any, ...] = (dict, *FROZEN_DICT_TYPES)


class EncodedDict(EncodedObject):
    python_types: ClassVar[tuple[type, ...]] = (dict,)
    is_mutable = True
    keys: list[EncodedValue]
    values: list[EncodedValue]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls([*map(codec.encode_value, value.keys())], [*map(codec.encode_value, value.values())])

    def decode(self, codec: ValueCodec) -> Any:
        return self.python_types[0](self.decode_as_dict(codec))

    def decode_as_dict(self, codec: ValueCodec) -> dict[Any, Any]:
        keys = codec.decode_values(self.keys)
        check_hash_collisions(keys)
        return dict(zip(keys, codec.decode_values(self.values), strict=True))

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        texts = formatter.format_each(part for pair in value.items() for part in pair)
        return f"{{{', '.join(f'{key}: {next(texts, key)}' for key in texts)}}}"

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return isinstance(actual, dict if isinstance(expected, dict) else type(expected))

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        if actual.keys() != expected.keys():
            return "the keys differ"
        if isinstance(expected, OrderedDict) and [*actual] != [*expected]:
            return "the keys are in another order"
        return comparator.compare_items([actual[key] for key in expected], [*expected.values()])

    @classmethod
    def update_in_place(cls, target: dict[Any, Any], source: dict[Any, Any]) -> None:
        target.clear()
        target.update(source)


class EncodedOrderedDict(EncodedDict):
    python_types: ClassVar[tuple[type, ...]] = (OrderedDict,)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return formatter.format_constructor(type(value), {**value})


class EncodedCounter(EncodedOrderedDict):
    python_types = (Counter,)


class EncodedFrozenDict(EncodedDict):
    python_types = FROZEN_DICT_TYPES
    is_mutable = False

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return f"frozendict({formatter.format_value({**value})})"


class EncodedDefaultDict(EncodedDict):
    python_types = (defaultdict,)
    default_factory: EncodedValue

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        keys, values = [*map(codec.encode_value, value.keys())], [*map(codec.encode_value, value.values())]
        return cls(keys, values, codec.encode_value(value.default_factory))

    def decode(self, codec: ValueCodec) -> Any:
        return defaultdict(codec.decode_value(self.default_factory), self.decode_as_dict(codec))

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return formatter.format_constructor(defaultdict, value.default_factory, {**value})


class EncodedDictView(EncodedObject):
    python_types = (KeysView, ValuesView, ItemsView)
    method_name: Literal["keys", "values", "items"]
    mapping: EncodedValue

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        if isinstance(value, KeysView):
            return cls("keys", codec.encode_value(dict.fromkeys(value)))
        if isinstance(value, ValuesView):
            return cls("values", codec.encode_value(dict(enumerate(value))))
        return cls("items", codec.encode_value(dict(value)))

    def decode(self, codec: ValueCodec) -> Any:
        return getattr(codec.decode_as(self.mapping, dict), self.method_name)()

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return formatter.format_value([*value])

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        if isinstance(expected, ValuesView):
            return comparator.compare_items(actual, expected)
        return None if actual == expected else ""
