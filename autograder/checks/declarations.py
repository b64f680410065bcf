"""Declaring a check."""

import traceback
from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.checks.compare import assert_same
from autograder.checks.mismatch import CHANGED_ARGUMENT
from autograder.rpc.aliasing import is_mutable
from autograder.rpc.copying import copy_value


def question(name: str, *, points: float) -> pytest.MarkDecorator:
    """Make a test a check of the question `name`. The first line of its docstring is its title."""
    return pytest.mark.question(name, points=points)


def agrees_with_reference(
    name: str,
    *arguments: Any,
    points: float,
    examples: Iterable[tuple[Any, ...]] = (),
    title: str = "The result must match the solution's on other inputs too.",
    compare: Callable[[Any, Any], None] = assert_same,
    arguments_from: st.SearchStrategy[Any] | None = None,
    compare_arguments: bool = True,
) -> Callable[..., None]:
    """Return a hidden check that the function returns, changes or raises what the solution does.

    Each argument is a strategy or a fixed value, and each example a tuple of arguments. A variable takes none.
    `arguments_from` draws the whole tuple instead, for arguments that depend on each other. If `compare_arguments`
    is false, what the call does to its arguments is not compared.
    """
    if arguments and arguments_from is not None:
        raise TypeError("agrees_with_reference takes positional strategies or `arguments_from`, not both")

    def check(student: Any, reference: Any, drawn: tuple[Any, ...]) -> None:
        answer, solution = getattr(student, name), getattr(reference, name)
        if callable(solution):
            _compare_calls(student, answer, solution, drawn, compare, compare_arguments=compare_arguments)
        else:
            compare(answer, solution)

    return declare_reference_check(check, name, arguments, points, examples, title, arguments_from=arguments_from)


def declare_reference_check(
    check: Callable[..., None],
    name: str,
    arguments: tuple[Any, ...],
    points: float,
    examples: Iterable[tuple[Any, ...]],
    title: str,
    arguments_from: st.SearchStrategy[Any] | None = None,
) -> Callable[..., None]:
    """Make `check(student, reference, drawn)` a check, where `drawn` is each example or a draw of `arguments`."""
    check.__doc__ = title
    strategies = [each if isinstance(each, st.SearchStrategy) else st.just(each) for each in arguments]
    explicit_cases = [*map(tuple, examples)]
    strategy = st.tuples(*strategies) if arguments or not explicit_cases else st.just(explicit_cases[0])
    if arguments_from is not None:
        strategy = arguments_from.map(_to_argument_tuple)
    test: Callable[..., None] = given(drawn=strategy)(check)
    for case in reversed(explicit_cases):
        test = example(drawn=case)(test)
    return cast(Callable[..., None], question(name, points=points)(test))


def _to_argument_tuple(drawn: object) -> tuple[Any, ...]:
    if not isinstance(drawn, tuple):
        raise TypeError(f"`arguments_from` must draw a tuple of arguments, not a {type(drawn).__name__}")
    return drawn


def _compare_calls(
    student: Any,
    answer: Any,
    solution: Any,
    arguments: tuple[Any, ...],
    compare: Callable[[Any, Any], None],
    *,
    compare_arguments: bool,
) -> None:
    actual_arguments, expected_arguments = copy_value(arguments), copy_value(arguments)
    try:
        expected = solution(*expected_arguments)
    except Exception as error:
        if not _is_deliberate(error):  # an accident in the solution is the author's error, not a requirement
            raise
        with pytest.raises(_find_student_exception_class(type(error), student)):
            answer(*actual_arguments)
    else:
        compare(answer(*actual_arguments), expected)
    for actual_argument, expected_argument in zip(actual_arguments, expected_arguments, strict=True):
        if compare_arguments and is_mutable(actual_argument) and not isinstance(actual_argument, np.random.Generator):
            assert_same(actual_argument, expected_argument, CHANGED_ARGUMENT)


def _find_student_exception_class(error_type: type[Exception], student: Any) -> Any:
    """Return the student's class of the same name if the solution defines `error_type`, else `error_type`."""
    public_type = next(base for base in error_type.__mro__ if not base.__name__.startswith("_"))
    return getattr(student, public_type.__name__) if public_type.__module__ == "solution" else public_type


def _is_deliberate(error: Exception) -> bool:
    innermost = traceback.extract_tb(error.__traceback__)[-1]
    return innermost.filename.endswith("solution.py") and "raise " in (innermost.line or "")
