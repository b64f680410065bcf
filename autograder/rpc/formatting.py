"""Formatting values for messages. The text is always short, and no code of the student's runs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.rpc.codecs.pandas_tables import is_table
from autograder.rpc.codecs.registry import find_entry
from autograder.rpc.failures import truncate_text
from autograder.rpc.value_codec import ValueCodec

MAX_CHARACTERS = 20_000
MAX_BRIEF_CHARACTERS = 1000
MAX_DEPTH = 20
MAX_TABLE_SIDE = 12


class SourceText(str):
    """Text that is already a Python expression."""

    __slots__ = ()


class Formatter:
    """Formats values as Python expressions, with `...` for whatever exceeds the budget."""

    def __init__(self, max_characters: int = MAX_CHARACTERS) -> None:
        self.remaining_characters = max_characters
        self.imports: set[str] = set()  # the statements that the expressions need, other than `np` and `pd`
        self._depth = 0

    def format_value(self, value: Any) -> str:
        if self.remaining_characters < 0 or self._depth > MAX_DEPTH:
            return "..."
        remaining_before = self.remaining_characters
        self._depth += 1
        try:
            text = str(value) if type(value) is SourceText else find_entry(type(value)).format(value, self)
        except Exception:  # for example, a date in the year 10**12
            text = f"<{type(value).__name__}>"
        self._depth -= 1
        self.remaining_characters = remaining_before - len(text) - len(", ")
        return text

    def format_each(self, values: Iterable[Any], format_item: Callable[[Any], str] | None = None) -> Iterator[str]:
        for value in values:
            if self.remaining_characters < 0:
                yield "..."
                return
            yield (format_item or self.format_value)(value)

    def join(self, values: Iterable[Any]) -> str:
        return ", ".join(self.format_each(values))

    def format_constructor(self, value_type: type, *arguments: Any) -> str:
        self.imports.add(f"from {value_type.__module__.partition('._')[0]} import {value_type.__name__}")
        return f"{value_type.__name__}({self.join(arguments)})"


def literal(value: Any) -> str:
    """Return a Python expression for `value` that a student can paste."""
    return Formatter().format_value(value)


def brief(value: object) -> str:
    """Return a short, readable form of `value` for a message."""
    is_numeric = isinstance(value, np.ndarray | float | np.floating) and np.asarray(value).dtype.kind in "iuf"
    if is_numeric and np.asarray(value).ndim < 5:  # NumPy shortens each axis, which does little for many short ones
        formats: Any = {"float_kind": lambda number: repr(float(f"{number:.8g}")), "int_kind": str}
        text = np.array2string(np.asarray(value), 10**6, separator=", ", formatter=formats, threshold=30)
        return truncate_text(" ".join(text.split()))
    if is_table(value):
        with suppress(Exception):  # pandas cannot print everything that it can hold
            return _format_table(value)
    return truncate_text(Formatter(MAX_BRIEF_CHARACTERS).format_value(value), MAX_BRIEF_CHARACTERS)


def _format_table(table: Any) -> str:
    corner = table.iloc[:MAX_TABLE_SIDE] if table.ndim == 1 else table.iloc[:MAX_TABLE_SIDE, :MAX_TABLE_SIDE]
    ValueCodec().encode_value(corner)  # raises for a proxy, whose `repr` pandas would call
    if corner.empty:
        return truncate_text(literal(table), MAX_BRIEF_CHARACTERS)
    ellipsis = "" if corner.shape == table.shape else "\n..."
    return truncate_text(f"\n{corner.to_string()}{ellipsis}", MAX_BRIEF_CHARACTERS)
