"""Formatting a transcript's encoded values as source code, with names for the objects that stayed in a process."""

import ast
import builtins
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from autograder.checks.expressions import find_expression
from autograder.client.call_log import CallRecord
from autograder.client.callbacks import CallbackHistory
from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.library_objects import PickledObject
from autograder.rpc.codecs.mappings import EncodedDict
from autograder.rpc.codecs.references import (
    EncodedExceptionClass,
    EncodedIterator,
    EncodedPath,
    GlobalName,
    ReceiverReference,
    Reference,
    SenderReference,
)
from autograder.rpc.codecs.sequences import EncodedFrozenSet, EncodedList, EncodedSequence
from autograder.rpc.failures import truncate_text
from autograder.rpc.fixtures import replace_directory
from autograder.rpc.formatting import Formatter, SourceText
from autograder.rpc.messages import Call, Raised
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.hypothesis_compat import get_lambda_source

MAX_ARGUMENT_CHARACTERS = 4000
MAX_EXCERPT_CHARACTERS = 120  # of an argument that is too long to be pasted anyway
MAX_SEARCH_DEPTH, MAX_SEARCHED_ITEMS = 5, 2000


class RemoteObject(NamedTuple):
    object_id: int
    expression: str
    is_iterator: bool


class _InputFormatter(Formatter):
    def format_value(self, value: Any) -> str:
        return super().format_value(SourceText(expression) if (expression := find_expression(value)) else value)


class SourceCodec(ValueCodec):
    """Decodes each reference to the source text that denotes it."""

    def __init__(self, get_callback_history: Callable[[int], CallbackHistory]) -> None:
        super().__init__(sys.maxsize)
        self._get_callback_history = get_callback_history
        self._formatter = _InputFormatter()
        self.imports = self._formatter.imports
        self.object_names: dict[int, str] = {}  # of the student's objects, by id
        self.renamed_directory = ("", "")  # the check's `tmp_path`, and the path that is shown for it

    def format_encoded(self, encoded: EncodedValue) -> str:
        try:
            value = self.decode_value(replace_directory(encoded, *self.renamed_directory))
        except Exception:  # it may hold anything that the student's code sent
            return "..."
        return self.format_value(value)

    def format_value(self, value: object) -> str:
        self._formatter.remaining_characters = MAX_ARGUMENT_CHARACTERS
        text = self._formatter.format_value(value)
        if self._formatter.remaining_characters >= 0:
            return text
        return truncate_text(Formatter(MAX_EXCERPT_CHARACTERS).format_value(value))

    def decode_reference(self, reference: Reference) -> Any:
        match reference:
            case GlobalName(name):
                return SourceText(name)
            case EncodedExceptionClass(hierarchy):
                return SourceText(hierarchy.name)
            case ReceiverReference(object_id):
                return SourceText(self.object_names.get(object_id, "..."))
            case SenderReference(object_id):
                return SourceText(self._format_callback(self._get_callback_history(object_id)))
            case EncodedIterator([], SenderReference(object_id)):
                records = self._get_callback_history(object_id).records
                items = EncodedList([record.returned.value for record in records if record.returned])
                return SourceText(f"iter({self.format_encoded(items)})")
            case PickledObject(_, source, import_statement):
                self.imports.add(truncate_text(import_statement))
                return SourceText(truncate_text(source))
            case EncodedPath(text):
                self.imports.add("from pathlib import Path")
                return SourceText(f"Path({self.format_encoded(text)})")
        return SourceText("...")

    def is_unused_callback(self, encoded: EncodedValue) -> bool:
        """Return whether `encoded` is a function of the check's that the student's code never called."""
        if not isinstance(encoded, SenderReference):
            return False
        history = self._get_callback_history(encoded.object_id)
        return inspect.isfunction(history.function) and not history.records

    def find_remote_objects(self, encoded: EncodedValue, expression: str, depth: int = 0) -> Iterator[RemoteObject]:
        """Yield the student's objects inside `encoded`, where `expression` denotes the whole value."""
        match encoded if depth < MAX_SEARCH_DEPTH else None:
            case SenderReference(object_id):
                yield RemoteObject(object_id, expression, is_iterator=False)
            case EncodedIterator([], SenderReference(object_id)):
                yield RemoteObject(object_id, expression, is_iterator=True)
            case EncodedSequence() | EncodedDict():
                for part, part_expression in self._list_parts(encoded, expression):
                    yield from self.find_remote_objects(part, part_expression, depth + 1)

    def _list_parts(self, container: Any, expression: str) -> Iterator[tuple[EncodedValue, str]]:
        if isinstance(container, EncodedSequence):
            sequence = f"[*{expression}]" if isinstance(container, EncodedFrozenSet) else expression
            yield from ((item, f"{sequence}[{i}]") for i, item in enumerate(container.items[:MAX_SEARCHED_ITEMS]))
            return
        for index, (key, value) in enumerate(zip(container.keys[:MAX_SEARCHED_ITEMS], container.values, strict=False)):
            yield key, f"[*{expression}][{index}]"
            if isinstance(key, EncodedObject):
                yield value, f"[*{expression}.values()][{index}]"
            elif isinstance(value, EncodedObject):
                yield value, f"{expression}[{self.format_encoded(key)}]"

    def _format_callback(self, history: CallbackHistory) -> str:
        """Return the function's source if that is self-contained, else an expression that repeats its results."""
        if source := _get_standalone_source(history.function):
            return source
        results = [*map(self._format_callback_result, history.records)]
        keys = [self.format_encoded(key) for key in map(_get_simple_argument, history.records) if key is not None]
        table = dict(zip(keys, results, strict=False))
        if results and [table[key] for key in keys] == results:
            return f"{{{', '.join(f'{key}: {result}' for key, result in table.items())}}}.get"
        self.imports.add("from unittest.mock import Mock")
        if len(set(results)) == 1 and all(record.returned for record in history.records):
            return f"Mock(return_value={results[0]})"
        return f"Mock(side_effect=[{', '.join(results)}])" if results else "Mock()"

    def _format_callback_result(self, record: CallRecord) -> str:
        if isinstance(record.response, Raised):
            exception = record.response.exception
            return f"{exception.hierarchy.builtin_name}({exception.text!r})"
        return self.format_encoded(record.returned.value) if record.returned else "..."


def _get_simple_argument(record: CallRecord) -> int | str | None:
    """Return the argument of a callback that took one int or str and returned."""
    match record.request:
        case Call(arguments=[int() | str() as argument]) if record.returned and not isinstance(argument, bool):
            return argument
    return None


def _get_standalone_source(function: object) -> str:
    """Return a built-in's name, or the source of a lambda that uses only its arguments and built-ins, or ""."""
    name = getattr(function, "__qualname__", "")
    with suppress(Exception):
        if not name.endswith("<lambda>"):
            owner, _, method = name.partition(".")
            builtin = getattr(vars(builtins)[owner], method) if method else vars(builtins)[owner]
            return name if builtin is function else ""
        if hasattr(function, "__wrapped__"):  # a function from `st.functions` only resembles its lambda
            return ""
        source = get_lambda_source(function)
        nodes = list(ast.walk(ast.parse(source)))
        bound_names = {node.arg for node in nodes if isinstance(node, ast.arg)} | vars(builtins).keys() | {"np"}
        return source if all(node.id in bound_names for node in nodes if isinstance(node, ast.Name)) else ""
    return ""
