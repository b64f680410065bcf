"""The solution's functions, as a student's code may call them in place of its own wrong ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.rpc.response_cache import ResponseCache


@dataclass
class Substitutes:
    functions: Mapping[str, Callable[..., Any]]
    cache: ResponseCache
    called_names: set[str] = field(default_factory=set)
    is_exact: bool = True  # false once an object has crossed, because a copy may not behave as the original


@dataclass(frozen=True, eq=False)
class InstanceInTransit:
    """An instance of one of the assignment's classes, passing through the grader process to or from a substitute."""

    class_name: str
    state: Any = field(repr=False)
