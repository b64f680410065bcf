"""The base class of registry entries.

An entry is both the wire form of one value type and the operations on that type: encode, decode, format, compare.
msgspec validates the wire form, so `decode` receives fields of the declared types, but with untrusted contents.
"""

from __future__ import annotations

import functools
import operator
import pkgutil
import sys
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

    type EncodedValue = bool | int | float | str | EncodedObject | None
else:
    type EncodedValue = _build_wire_union()  # an alias is evaluated on first use, when all entries exist

ATOMIC_TYPES = frozenset({type(None), bool, float})  # every value of these is its own wire form
LEAF_TYPES = ATOMIC_TYPES | {int, str}

# Compare these bytes rather than the values: NaN equals itself, and 1 does not equal 1.0.
to_canonical_bytes = msgspec.msgpack.Encoder().encode


def _get_tag(class_name: str) -> str:
    return class_name.removeprefix("Encoded")


class EncodedObject(msgspec.Struct, tag=_get_tag, array_like=True, gc=False):
    python_types: ClassVar[tuple[type, ...]] = ()
    library_types: ClassVar[tuple[str, ...]] = ()  # "module:Class", for a library that may not be imported
    is_mutable: ClassVar[bool] = False  # if true, the entry implements `update_in_place`

    @classmethod
    def accepts(cls, value_type: type) -> bool:
        imported = [pkgutil.resolve_name(name) for name in cls.library_types if name.partition(":")[0] in sys.modules]
        return issubclass(value_type, (*cls.python_types, *imported))

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        raise NotImplementedError

    def decode(self, codec: ValueCodec) -> Any:
        """Raise any Exception on invalid contents. Charge `codec` for work that the message's size does not bound."""
        raise ValueError(f"{type(self).__name__} has no wire form")

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        """Return a Python expression that evaluates to `value`."""
        return repr(value)

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        """Return whether the type of `actual` is acceptable in place of the type of `expected`."""
        return isinstance(actual, type(expected))

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        """Return None if the values are equal, else a description of the difference ("" if it is obvious)."""
        return None if actual is expected or actual == expected else ""

    @classmethod
    def update_in_place(cls, target: Any, source: Any) -> None:
        """Copy the contents of `source` into `target`."""
        raise ValueError(f"cannot update {type(target).__name__} in place")


def _build_wire_union() -> Any:
    from autograder.rpc.codecs.registry import ENTRIES

    return functools.reduce(operator.or_, ENTRIES, bool | int | float | str | None)
