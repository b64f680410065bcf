"""The grader's end of the connection: which references it sends and accepts."""

import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from autograder.client.fixtures import FixtureSynchronizer
from autograder.client.substitutes import InstanceInTransit
from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.codecs.library_objects import EncodedEstimator, PickledObject
from autograder.rpc.codecs.references import (
    EncodedInstance,
    EncodedIterator,
    ExceptionHierarchy,
    ReceiverReference,
    Reference,
    SenderReference,
)
from autograder.rpc.connection import ConnectionCodec
from autograder.rpc.exceptions import MAX_NAME_LENGTH
from autograder.rpc.failures import UnsupportedValue, truncate_text
from autograder.rpc.library_classes import find_library_class, is_library_class
from autograder.rpc.proxies import MEMORY_ADDRESS, ProxyClient, RemoteProxy


class ClientCodec(ConnectionCodec):
    def __init__(self, client: ProxyClient, fixtures: FixtureSynchronizer, note_object: Callable[[], None]) -> None:
        """`note_object` is called when an object of one worker crosses to another."""
        super().__init__()
        self._client, self._fixtures, self._note_object = client, fixtures, note_object
        self.iterator_ids: set[int] = set()  # of the remote functions that return an iterator's next item
        self.exported_exception_classes: dict[ExceptionHierarchy, type] = {}

    def encode_reference(self, value: Any, entry: type[Reference]) -> EncodedValue:
        if isinstance(value, InstanceInTransit):
            self.reference_count += 1
            self._note_object()
            return EncodedInstance(value.class_name, self.encode_value(value.state))
        if entry is EncodedIterator and callable(value):  # a MagicMock has every special method
            entry = SenderReference
        if not isinstance(value, RemoteProxy):
            is_copyable = entry in (SenderReference, EncodedEstimator)
            if is_copyable and (pickled := _pickle_library_object(value)):
                self.reference_count += 1
                return pickled
            return super().encode_reference(value, entry)
        self.reference_count += 1
        if value._client is self._client and isinstance(value._target, Reference):
            return value._target
        if value._description != "function object":
            self._note_object()
        return self.export_object(value)

    def decode_reference(self, reference: Reference) -> Any:
        if isinstance(reference, EncodedIterator) and reference.get_next:
            self.iterator_ids.add(reference.get_next.object_id)
        return super().decode_reference(reference)

    def export_exception_class(self, error_type: type) -> ExceptionHierarchy:
        """Remember the class, so that a check can catch its own exception when that comes back."""
        hierarchy = super().export_exception_class(error_type)
        self.exported_exception_classes[hierarchy] = error_type
        return hierarchy

    def describe_object(self, value: object) -> str:
        if not callable(value):
            raise UnsupportedValue(f"a value of type {type(value).__name__} cannot be passed to a student's code")
        return "function"

    def create_proxy(self, target: ReceiverReference, reference: SenderReference) -> Callable[..., Any]:
        description = truncate_text(reference.description, MAX_NAME_LENGTH)
        return RemoteProxy(self._client, target, description, partial(find_library_class, reference.library_class))

    def resolve_instance(self, class_name: str, state: Any) -> Any:
        self._note_object()
        return InstanceInTransit(truncate_text(class_name, MAX_NAME_LENGTH), state)

    def resolve_path(self, path: Path) -> PurePath:
        """A pure path cannot be opened, so a returned path cannot lead a check to a protected file."""
        return path if self._fixtures.contains_path(path) else PurePath(path)


def _pickle_library_object(value: Any) -> PickledObject | None:
    """Return a copy of a third-party library's class or instance. A callable instance stays a callback."""
    value_type = value if isinstance(value, type) else type(value)
    is_standard = value_type.__module__.partition(".")[0] in sys.stdlib_module_names
    if is_standard or not is_library_class(value_type) or (callable(value) and value is not value_type):
        return None
    try:
        content = pickle.dumps(value)
    except Exception:  # it holds a lambda, an open file or the like
        return None
    source = value_type.__name__ if value is value_type else " ".join(MEMORY_ADDRESS.sub("", repr(value)).split())
    return PickledObject(
        content, source, f"from {value_type.__module__.partition('._')[0]} import {value_type.__name__}"
    )
