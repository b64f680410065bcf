"""The codec of one end of a connection. An object that is not plain data stays where it is, behind an id."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.codecs.references import (
    EncodedException,
    ExceptionHierarchy,
    ReceiverReference,
    Reference,
    SenderReference,
)
from autograder.rpc.exceptions import build_exception_class, decode_exception, describe_hierarchy, encode_exception
from autograder.rpc.library_classes import name_library_class
from autograder.rpc.messages import Call, CallTarget
from autograder.rpc.value_codec import ValueCodec

PROXY_COST = 10  # the time to create a proxy, in plain values


class ConnectionCodec(ValueCodec, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.local_objects: list[Any] = []  # indexed by object id
        self.reference_count = 0  # in either direction; if a call leaves it unchanged, only plain data crossed
        self.eager_iterator_bytes = 0  # how much of an iterator to send before the peer asks for items
        self._object_ids: dict[int, int] = {}  # by `id`
        self._proxies: dict[tuple[int, str], Any] = {}  # one for each remote object, so that `is` works
        self._proxy_references: dict[int, ReceiverReference] = {}  # by the proxy's `id`

    @abstractmethod
    def describe_object(self, value: object) -> str:
        """Return what the peer may know about an object that stays here."""

    @abstractmethod
    def create_proxy(self, target: ReceiverReference, reference: SenderReference) -> Callable[..., Any]:
        """Return a local representative of one of the peer's objects."""

    @abstractmethod
    def resolve_instance(self, class_name: str, state: Any) -> Any:
        """Return the value of an `EncodedInstance`."""

    @property
    def has_proxies(self) -> bool:
        return bool(self._proxies)

    def encode_call(
        self, target: CallTarget, args: Sequence[Any], kwargs: dict[str, Any], repeat_count: int = 0
    ) -> Call:
        self.eager_iterator_bytes = 0
        return Call(target, [*map(self.encode_value, (*args, *kwargs.values()))], tuple(kwargs), repeat_count)

    def encode_reference(self, value: Any, entry: type[Reference]) -> EncodedValue:
        self.reference_count += 1
        return self._proxy_references.get(id(value)) or entry.export(value, self)

    def decode_reference(self, reference: Reference) -> Any:
        self.reference_count += 1
        return reference.resolve(self)

    def export_object(self, value: object, callable_part: object = None) -> SenderReference:
        """With `callable_part`, the peer's proxy stands for that instead of `value`."""
        exported = value if callable_part is None else callable_part
        description = self.describe_object(exported)
        object_id = self._object_ids.setdefault(id(value), len(self.local_objects))
        if object_id == len(self.local_objects):
            self.local_objects.append(exported)
        return SenderReference(object_id, description, name_library_class(type(exported)))

    def import_object(self, reference: SenderReference) -> Any:
        self.charge_budget(PROXY_COST)
        key = reference.object_id, reference.description
        if key not in self._proxies:
            target = ReceiverReference(reference.object_id)
            proxy = self._proxies[key] = self.create_proxy(target, reference)
            self._proxy_references[id(proxy)] = target
        return self._proxies[key]

    def export_exception_class(self, error_type: type) -> ExceptionHierarchy:
        return describe_hierarchy(error_type)

    def resolve_exception_class(self, hierarchy: ExceptionHierarchy) -> Any:
        return build_exception_class(hierarchy)

    def export_exception(self, error: Exception) -> EncodedException:
        return encode_exception(error)

    def resolve_exception(self, encoded: EncodedException) -> Exception:
        return decode_exception(encoded, self, self.resolve_exception_class(encoded.hierarchy))

    def resolve_name(self, name: str) -> Any:
        raise ValueError(f"the name {name!r} cannot be resolved at this end of the connection")

    def resolve_pickle(self, content: bytes) -> Any:
        raise ValueError("this end of the connection accepts no pickle")

    def resolve_path(self, path: Path) -> PurePath:
        return path
