"""Preserving which parts of a response are the same object, as `[[0] * 3] * 3` requires.

The mutable parts of the arguments, then of the changed arguments and the result, are numbered in post-order.
A link `(later, earlier)` states that two numbers are one object.
"""

from collections import deque
from collections.abc import Callable, Iterable
from types import GeneratorType
from typing import Any

import numpy as np

from autograder.rpc.codecs.base import LEAF_TYPES, to_canonical_bytes
from autograder.rpc.codecs.mappings import DICT_TYPES
from autograder.rpc.codecs.registry import find_entry
from autograder.rpc.value_codec import ValueCodec

NESTING_TYPES = (list, tuple, deque, *DICT_TYPES)
FLAT_MUTABLE_TYPES = frozenset({np.ndarray, np.random.Generator})
# Common types that have no mutable part to report, so that they need no registry look-up.
PARTLESS_TYPES = LEAF_TYPES | {bytes, np.float64, np.int64, GeneratorType, map, zip, filter, enumerate}

type Updater = Callable[[Any, Any], None]


def is_mutable(value: object) -> bool:
    return find_entry(type(value)).is_mutable


def update_in_place(target: Any, source: Any) -> None:
    """Copy the contents of `source` into `target`."""
    if not isinstance(target, type(source)):
        raise ValueError(f"cannot update {type(target).__name__} in place from {type(source).__name__}")
    find_entry(type(target)).update_in_place(target, source)


def list_mutable_parts(codec: ValueCodec, values: Iterable[Any]) -> list[Any]:
    parts = []
    for value in values:
        value_type = type(value)
        if value_type in FLAT_MUTABLE_TYPES:
            parts.append(value)
        elif value_type is tuple:
            parts += list_mutable_parts(codec, value)
        elif value_type is list:
            if not PARTLESS_TYPES.issuperset(map(type, value)):
                parts += list_mutable_parts(codec, value)
            parts.append(value)
        elif value_type not in PARTLESS_TYPES and not codec.is_opaque(value_type):
            if isinstance(value, NESTING_TYPES):
                parts += list_mutable_parts(codec, value.values() if isinstance(value, DICT_TYPES) else value)
            if is_mutable(value):
                parts.append(value)
    return parts


def find_alias_links(argument_parts: list[Any], response_parts: list[Any]) -> tuple[tuple[int, int], ...]:
    parts = argument_parts + response_parts
    if len(set(map(id, parts))) == len(parts):
        return ()
    first_indices: dict[int, int] = {}
    links = ((index, first_indices.setdefault(id(part), index)) for index, part in enumerate(parts))
    return tuple((later, earlier) for later, earlier in links if later >= len(argument_parts) and later != earlier)


class AliasRestorer:
    """Replaces decoded copies by the objects that links name. No link can create a cycle or a larger value."""

    def __init__(self, codec: ValueCodec, argument_parts: list[Any], links: Iterable[tuple[int, int]]) -> None:
        self._codec, self._parts, self._links = codec, argument_parts[:], dict(links)
        self._not_updated = set(map(id, argument_parts))
        self._sizes: dict[int, int] = {}

    def restore(self, value: Any, update: Updater | None = None) -> Any:
        """With `update`, `value` is the new state of a changed argument, and is copied into the original's parts."""
        if isinstance(value, tuple):
            value = getattr(value, "_make", tuple)([self.restore(item, update) for item in value])
        elif isinstance(value, list | dict | deque):
            for key, item in [*value.items()] if isinstance(value, dict) else [*enumerate(value)]:
                if type(item) not in PARTLESS_TYPES:
                    value[key] = self.restore(item, update)
        if is_mutable(value):
            value = self._follow_link(value, update)
            self._parts.append(value)
        return value

    def _follow_link(self, copy: Any, update: Updater | None) -> Any:
        earlier_index = self._links.get(len(self._parts))
        if earlier_index is None:
            return copy
        original = self._parts[earlier_index]
        if update and id(original) in self._not_updated:
            self._not_updated.remove(id(original))
            update(original, copy)
            return original
        if id(original) not in self._sizes:
            self._sizes[id(original)] = self._measure_size(original)
        return original if self._sizes[id(original)] <= self._measure_size(copy) else copy

    def _measure_size(self, value: Any) -> int:
        return len(to_canonical_bytes(self._codec.encode_value(value)))
