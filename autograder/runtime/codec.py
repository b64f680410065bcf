"""The student's end of the connection: how their objects are encoded, and how callbacks are made."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from types import BuiltinMethodType, MethodType
from typing import Any

from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.codecs.references import (
    EncodedInstance,
    ExceptionHierarchy,
    ReceiverReference,
    Reference,
    SenderReference,
)
from autograder.rpc.connection import ConnectionCodec
from autograder.rpc.exceptions import MAX_NAME_LENGTH
from autograder.rpc.failures import truncate_text
from autograder.rpc.invocation import apply_response
from autograder.rpc.messages import Call, CallbackResponse, Raised
from autograder.runtime.namespace import StudentNamespace

type CallbackSender = Callable[[Call], CallbackResponse]


class ServerCodec(ConnectionCodec):
    def __init__(self, namespace: StudentNamespace, question_names: list[str], send_callback: CallbackSender) -> None:
        super().__init__()
        self.send_callback = send_callback
        self._namespace, self._question_names = namespace, frozenset(question_names)
        self._copies_instances = False
        self.proxy_factory: Callable[[ReceiverReference, SenderReference], Any] | None = None  # for richer proxies

    @contextmanager
    def copy_instances(self) -> Iterator[None]:
        """Send instances by value: a substitute's process has the same classes, but not these objects."""
        previous, self._copies_instances = self._copies_instances, True
        try:
            yield
        finally:
            self._copies_instances = previous

    def read_callback_response(self, response: CallbackResponse, arguments: list[Any]) -> Any:
        if isinstance(response, Raised):
            raise self.resolve_exception(response.exception)
        return apply_response(self, response, arguments)

    def is_opaque(self, value_type: type) -> bool:
        return value_type.__name__ in self._question_names and not self._copies_instances

    def encode_reference(self, value: Any, entry: type[Reference]) -> EncodedValue:
        value_type = type(value)
        is_copied = self._copies_instances and self._namespace.find_public_class(value_type.__name__) is value_type
        if not is_copied or isinstance(value, Exception):
            return super().encode_reference(value, entry)
        if isinstance(value, Enum):
            return EncodedInstance(value_type.__name__, self.encode_value(value.value))
        names = [*getattr(value, "__dict__", ()), *getattr(value_type, "__slots__", ())]
        return EncodedInstance(value_type.__name__, self.encode_value({name: getattr(value, name) for name in names}))

    def describe_object(self, value: object) -> str:
        if isinstance(value, MethodType | BuiltinMethodType):
            description = f"method {getattr(value, '__name__', '')}"
        else:
            description = value.__name__ if isinstance(value, type) else f"{type(value).__name__} object"
        return truncate_text(description, MAX_NAME_LENGTH)

    def create_proxy(self, target: ReceiverReference, reference: SenderReference) -> Callable[..., Any]:
        if self.proxy_factory:
            return self.proxy_factory(target, reference)  # type: ignore[no-any-return]

        def call_back(*args: Any, **kwargs: Any) -> Any:
            response = self.send_callback(self.encode_call(target, args, kwargs))
            return self.read_callback_response(response, [*args, *kwargs.values()])

        return call_back

    def resolve_pickle(self, content: bytes) -> Any:
        return pickle.loads(content)  # from the grader process, which is trusted

    def resolve_name(self, name: str) -> Any:
        self._namespace.look_up(name)
        return self._namespace.variables[name]

    def resolve_instance(self, class_name: str, state: Any) -> Any:
        instance_type = self.resolve_name(class_name)
        if issubclass(instance_type, Enum):
            return instance_type(state)
        instance = object.__new__(instance_type)
        for name, attribute in state.items():
            object.__setattr__(instance, name, attribute)  # the class may be frozen
        return instance

    def resolve_named_tuple(self, type_name: str, field_names: str) -> Any:
        student_type = self._namespace.find_public_class(type_name, tuple)
        if getattr(student_type, "_fields", None) == tuple(field_names.split()):
            return student_type
        return super().resolve_named_tuple(type_name, field_names)

    def resolve_exception_class(self, hierarchy: ExceptionHierarchy) -> Any:
        student_type = not hierarchy.library_module and self._namespace.find_public_class(hierarchy.name, Exception)
        return student_type or super().resolve_exception_class(hierarchy)
