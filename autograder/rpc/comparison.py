"""Comparing two values by the registry's rules."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.rpc.codecs.registry import find_entry
from autograder.rpc.formatting import brief
from autograder.rpc.proxies import RemoteProxy


@dataclass(frozen=True)
class Comparator:
    """Each method returns None for equal values, else a description of the difference ("" if it is obvious)."""

    rtol: float
    atol: float

    def find_difference(self, actual: Any, expected: Any) -> str | None:
        actual, expected = _unwrap_scalar(actual), _unwrap_scalar(expected)
        entry = find_entry(type(expected))
        if entry.is_comparable(actual, expected):
            return entry.compare(actual, expected, self)
        return "" if actual is None else f"{get_type_name(actual)} where there should be {get_type_name(expected)}"

    def compare_items(self, actual: Collection[Any], expected: Collection[Any]) -> str | None:
        if len(actual) != len(expected):
            return f"length {len(actual)} where it should be {len(expected)}"
        differences = map(self.find_difference, actual, expected)
        return next((difference for difference in differences if difference is not None), None)

    def compare_attributes(self, actual: Any, expected: Any, names: Iterable[str]) -> str | None:
        for name in names:
            attribute = getattr(actual, name)
            if self.find_difference(attribute, getattr(expected, name)) is not None:
                return f"its `{name}` is {brief(attribute)}"
        return None


def get_type_name(value: object) -> str:
    return value._description.removesuffix(" object") if isinstance(value, RemoteProxy) else type(value).__name__


def _unwrap_scalar(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) and value.dtype.kind not in "Mm" else value
