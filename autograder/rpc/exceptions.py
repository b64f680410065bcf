"""Carrying an exception across the connection, without running its class's code on the other side."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from traceback import TracebackException
from typing import Any

from autograder.results import SourceLocation
from autograder.rpc.codecs.base import EncodedValue, to_canonical_bytes
from autograder.rpc.codecs.references import EncodedException, ExceptionHierarchy
from autograder.rpc.failures import MAX_TEXT_LENGTH, truncate_text
from autograder.rpc.value_codec import ValueCodec

MAX_DETAIL_BYTES = 5000  # of a class hierarchy, an argument or an attribute
MAX_NAME_LENGTH, MAX_EXPLANATION_LENGTH = 80, 800
OS_ERROR_FIELDS = ("errno", "strerror", "filename")  # which `vars` does not list
SHARED_LIBRARIES = sys.stdlib_module_names | {"numpy", "pandas"}  # their exception classes cross as themselves


@dataclass(frozen=True)
class RemoteError:
    """The details of an exception that was raised in the other process."""

    type_name: str
    text: str
    missing_name: str
    location: SourceLocation | None
    suggestion: str = ""
    explanation: str = ""

    @property
    def summary(self) -> str:
        return truncate_text(f"{self.type_name}: {self.text}{self.suggestion}" if self.text else self.type_name)

    def describe(self) -> str:
        return "\n".join(filter(None, [f"raised {self.summary}", format_location(self.location), self.explanation]))


class MirroredExceptionType(type):
    """The metaclass of a local class that represents a student's exception class."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        """A check that calls the class gets an instance from the student's constructor, if one was bound."""
        return vars(cls).get("_remote_constructor", super().__call__)(*args, **kwargs)


def get_remote_error(error: BaseException) -> RemoteError | None:
    """Return None if `error` was raised in this process."""
    return vars(error).get("_remote_error")


def format_location(location: SourceLocation | None) -> str:
    if location is None:
        return ""
    function = f", in {location.function_name}" if location.function_name else ""
    return truncate_text(f"at line {location.line_number} of {location.label}{function}: {location.source_line}")


def describe_hierarchy(error_type: type) -> ExceptionHierarchy:
    is_in_library = _find_library_class(error_type.__name__, error_type.__module__) is error_type
    return ExceptionHierarchy(
        name=error_type.__name__,
        library_module=error_type.__module__ if is_in_library else "",
        bases=tuple(describe_hierarchy(base) for base in error_type.__bases__ if issubclass(base, Exception)),
        builtin_name=next(base for base in error_type.__mro__ if base.__module__ == "builtins").__name__,
    )


def build_exception_class(hierarchy: ExceptionHierarchy) -> Any:
    """Equal hierarchies give the same class, so that `pytest.raises(student.Overdrawn)` works."""
    if len(to_canonical_bytes(hierarchy)) > MAX_DETAIL_BYTES:
        raise ValueError(f"an exception hierarchy may take at most {MAX_DETAIL_BYTES} bytes")
    library_class = _find_library_class(hierarchy.name, hierarchy.library_module)
    return library_class or _create_mirror_class(hierarchy.name, *map(build_exception_class, hierarchy.bases))


def encode_exception(error: BaseException, location: SourceLocation | None = None) -> EncodedException:
    text = truncate_text(str(error))
    fields = vars(error) | {name: getattr(error, name) for name in OS_ERROR_FIELDS if isinstance(error, OSError)}
    attributes = {name: encoded[0] for name, value in fields.items() if (encoded := _encode_small_values([value]))}
    arguments = _encode_small_values([*error.args])
    missing_name = error.name if isinstance(error, NameError | ImportError) else None
    hierarchy = describe_hierarchy(type(error))
    arguments = [text] if arguments is None else arguments
    suggestion = _get_suggestion(error) if location else ""
    return EncodedException(hierarchy, arguments, attributes, text, str(missing_name or ""), location, suggestion)


def decode_exception(encoded: EncodedException, codec: ValueCodec, error_type: Any = None) -> Exception:
    """No `__init__` runs, because a class may take other arguments than it stores."""
    error_type = error_type or build_exception_class(encoded.hierarchy)
    if error_type.__str__ not in (BaseException.__str__, KeyError.__str__, _get_remote_text):
        error_type = _create_mirror_class(error_type.__name__, error_type)
    error: Exception = error_type.__new__(error_type)
    error.args = tuple(codec.decode_values(encoded.arguments))
    for name, value in encoded.attributes.items():
        if name in OS_ERROR_FIELDS and isinstance(error, OSError):
            setattr(error, name, codec.decode_value(value))
        elif not name.startswith("_") and not hasattr(error_type, name):
            vars(error)[name] = codec.decode_value(value)
    text = truncate_text(encoded.text, MAX_TEXT_LENGTH + len(" ..."))
    location = truncate_location(encoded.location) if encoded.location else None
    missing_name, suggestion = truncate_text(encoded.missing_name), truncate_text(encoded.suggestion)
    explanation = truncate_text(encoded.explanation, MAX_EXPLANATION_LENGTH)
    vars(error)["_remote_error"] = RemoteError(
        error_type.__name__, text, missing_name, location, suggestion, explanation
    )
    return error


def truncate_location(location: SourceLocation) -> SourceLocation:
    label, function_name, source_line = map(
        truncate_text, (location.label, location.function_name, location.source_line)
    )
    return SourceLocation(label, location.line_number, function_name, source_line)


def _get_suggestion(error: BaseException) -> str:
    if not isinstance(error, NameError | AttributeError | ImportError):
        return ""
    try:
        text = str(TracebackException.from_exception(error, limit=0))
    except OSError:  # for a missing module it lists the directories of `sys.path`, which a worker may not read
        return ""
    return truncate_text(text.removeprefix(str(error))) if text.startswith(str(error)) else ""


def _find_library_class(name: str, module_name: str) -> type[Exception] | None:
    """Nothing is imported: a check cannot expect a class that is not loaded."""
    candidate = getattr(sys.modules.get(module_name), "__dict__", {}).get(name)
    if not isinstance(candidate, type) or not issubclass(candidate, Exception) or hasattr(candidate, "exceptions"):
        return None
    return candidate if candidate.__module__.partition(".")[0] in SHARED_LIBRARIES else None


@lru_cache(maxsize=256)
def _create_mirror_class(name: str, *bases: Any) -> Any:
    namespace = {"__str__": _get_remote_text}
    return MirroredExceptionType(truncate_text(name, MAX_NAME_LENGTH), bases or (Exception,), namespace)


def _get_remote_text(error: Exception) -> str:
    remote_error = get_remote_error(error)
    return remote_error.text if remote_error else BaseException.__str__(error)


def _encode_small_values(values: list[Any]) -> list[EncodedValue] | None:
    """Return None unless `values` are plain data within `MAX_DETAIL_BYTES`."""
    with suppress(TypeError, RecursionError):
        encoded = [*map(ValueCodec().encode_value, values)]
        if len(to_canonical_bytes(encoded)) <= MAX_DETAIL_BYTES:
            return encoded
    return None
