"""Values that are not plain data: they need a connection, because their meaning depends on the peer."""

from __future__ import annotations

import dataclasses
import io
import sys
from collections.abc import Callable, Generator, Iterator
from enum import Enum
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct

from autograder.results import SourceLocation
from autograder.rpc.codecs.base import EncodedObject, EncodedValue, to_canonical_bytes
from autograder.rpc.proxies import RemoteProxy

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.connection import ConnectionCodec
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

BUILTIN_TYPES = {each.__name__: each for each in (bool, int, float, complex, str, dict, list, tuple, set, frozenset)}
ObjectId = Annotated[int, Meta(ge=0)]


class Reference(EncodedObject):
    """The base of these entries. They implement `export` and `resolve`, which only a connection calls."""

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return codec.encode_reference(value, cls)

    def decode(self, codec: ValueCodec) -> Any:
        return codec.decode_reference(self)

    @classmethod
    def export(cls, value: Any, codec: ConnectionCodec) -> EncodedValue:
        return codec.export_object(value)

    def resolve(self, codec: ConnectionCodec) -> Any:
        raise NotImplementedError


class SenderReference(Reference):
    """An object that stays with the sender. This entry accepts every type that no other entry does."""

    python_types = (object,)
    object_id: ObjectId
    description: str
    library_class: str = ""  # "module:name" of its class or nearest library base class

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.import_object(self)


class ReceiverReference(Reference):
    """One of the receiver's own objects, for which the sender holds a proxy."""

    python_types = (RemoteProxy,)
    object_id: ObjectId

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.local_objects[self.object_id]

    @classmethod
    def format(cls, value: RemoteProxy, formatter: Formatter) -> str:
        return f"<{value._description}>"


class GlobalName(Reference):
    """A function or class in the student's namespace."""

    name: str

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.resolve_name(self.name)


class EncodedInstance(Reference):
    """An instance of one of the assignment's classes.

    It crosses by value only to and from a substitute. The student's class is not the solution's, so a proxy is
    compared with an expected enum member or dataclass by its attributes.
    """

    class_name: str
    state: EncodedValue

    @classmethod
    def accepts(cls, value_type: type) -> bool:
        if not issubclass(value_type, Enum):
            return dataclasses.is_dataclass(value_type)
        is_standard = value_type.__module__.partition(".")[0] in sys.stdlib_module_names
        return not (is_standard and issubclass(value_type, int | str))

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.resolve_instance(self.class_name, codec.decode_value(self.state))

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return isinstance(actual, (type(expected), RemoteProxy))

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        names = ["name"] if isinstance(expected, Enum) else [f.name for f in dataclasses.fields(expected) if f.compare]
        return comparator.compare_attributes(actual, expected, names)


class EncodedIterator(Reference):
    """The leading items, and a function that returns the next one. Each further item costs its sender a call."""

    items: list[EncodedValue]
    get_next: SenderReference | None  # None if `items` is all of them

    @classmethod
    def accepts(cls, value_type: type) -> bool:
        return issubclass(value_type, Iterator) and not issubclass(value_type, io.IOBase)

    @classmethod
    def export(cls, value: Iterator[Any], codec: ConnectionCodec) -> EncodedValue:
        items: list[EncodedValue] = []
        while codec.eager_iterator_bytes > 0:
            try:
                item = next(value)
            except StopIteration:
                return cls(items, None)
            codec.eager_iterator_bytes -= sys.getsizeof(item)
            items.append(codec.encode_value(item))
        return cls(items, codec.export_object(value, partial(_resume, value)))

    def resolve(self, codec: ConnectionCodec) -> Any:
        return _iterate(codec.decode_values(self.items), codec.decode_value(self.get_next))

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return "<an iterator>"


def _resume(iterator: Any, method_name: str = "__next__", *arguments: Any) -> Any:
    if method_name not in ("__next__", "send", "throw"):  # the peer chooses it
        raise ValueError(f"an iterator cannot be resumed with {method_name!r}")
    return getattr(iterator, method_name)(*arguments)


def _iterate(items: list[Any], resume: Callable[..., Any] | None) -> Generator[Any, Any, Any]:
    """Forward `send` and `throw`, but not `close`, which the garbage collector may call at any time."""
    yield from items
    arguments: tuple[Any, ...] = ()
    while resume is not None:
        try:
            item = resume(*arguments)
        except StopIteration as stop:
            return stop.args[0] if stop.args else None
        try:
            sent = yield item
            arguments = () if sent is None else ("send", sent)
        except Exception as error:
            arguments = "throw", error
    return None


class EncodedPath(Reference):
    python_types = (PurePath,)
    text: EncodedValue

    @classmethod
    def export(cls, value: PurePath, codec: ConnectionCodec) -> EncodedValue:
        return cls(codec.encode_value(str(value)))

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.resolve_path(Path(codec.decode_as(self.text, str)))

    @classmethod
    def format(cls, value: PurePath, formatter: Formatter) -> str:
        formatter.imports.add("from pathlib import Path")
        return f"Path({str(value)!r})"


class ExceptionHierarchy(Struct, array_like=True, frozen=True):
    name: str
    library_module: str  # empty unless the class can be looked up in a library that both processes have
    bases: tuple[ExceptionHierarchy, ...]
    builtin_name: str  # of the nearest built-in ancestor


class EncodedExceptionClass(Reference):
    hierarchy: ExceptionHierarchy

    @classmethod
    def export(cls, value: type, codec: ConnectionCodec) -> EncodedValue:
        return cls(codec.export_exception_class(value))

    def resolve(self, codec: ConnectionCodec) -> Any:
        codec.charge_budget(20 * len(to_canonical_bytes(self.hierarchy)))
        return codec.resolve_exception_class(self.hierarchy)


class EncodedException(Reference):
    python_types = (Exception,)
    hierarchy: ExceptionHierarchy
    arguments: list[EncodedValue]
    attributes: dict[str, EncodedValue]
    text: str
    missing_name: str  # what a NameError or an ImportError could not find
    location: SourceLocation | None  # the innermost line of the student's code
    suggestion: str = ""  # what Python's traceback adds to `text`: ". Did you mean: 'True'?"
    explanation: str = ""  # the values on that line, and the likely cause

    @classmethod
    def export(cls, value: Exception, codec: ConnectionCodec) -> EncodedValue:
        return codec.export_exception(value)

    def resolve(self, codec: ConnectionCodec) -> Any:
        codec.charge_budget(20 * len(to_canonical_bytes(self.hierarchy)))
        return codec.resolve_exception(self)


class EncodedClass(EncodedObject):
    """A built-in type is plain data. Any other class is a reference."""

    python_types = (type,)
    name: str

    @classmethod
    def encode(cls, value: type, codec: ValueCodec) -> EncodedValue:
        if BUILTIN_TYPES.get(value.__name__) is value:
            return cls(value.__name__)
        if issubclass(value, BaseException):
            return EncodedExceptionClass.encode(value, codec)
        return codec.encode_opaque(value)

    def decode(self, codec: ValueCodec) -> type:
        return BUILTIN_TYPES[self.name]

    @classmethod
    def format(cls, value: type, formatter: Formatter) -> str:
        return value.__name__
