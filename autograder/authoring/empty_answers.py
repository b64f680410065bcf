"""Answers that do no work, and so must earn no points: the stub, None, and zeros of the right shape."""

import ast
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from autograder.assignment.outline import get_defined_name
from autograder.authoring.starter_code import StarterCode
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey
from autograder.rpc.codecs.pandas_tables import is_table
from autograder.rpc.copying import copy_value
from autograder.rpc.formatting import literal
from autograder.runner.imports import enable_assignment_imports
from autograder.runner.model import Check


class EmptyAnswer(NamedTuple):
    description: str
    answer: Any
    checks: list[Check]  # those that it must fail


def load_stubs(key: AnswerKey) -> dict[str, Any]:
    """Return the namespace of the stub module. Raise UsageError if it, or the lesson, is invalid."""
    starter_code, module = StarterCode(key.assignment, key.get_max_points()), ModuleType("solution")
    starter_code.render_notebook()
    try:
        with enable_assignment_imports(key.assignment):
            sys.modules["solution"] = module  # dataclasses look their module up
            _run_stub_module(key, starter_code.render_module(), vars(module))
    except Exception as error:
        raise UsageError(
            f"{key.assignment.solution_path}: the stubs made from it raise {type(error).__name__}: {error}."
            " Signatures and `given` code may use only imports, questions and other `given` names."
        ) from None
    finally:
        sys.modules.pop("solution", None)
    return vars(module)


def _run_stub_module(key: AnswerKey, source: str, namespace: dict[str, Any]) -> None:
    """Run `source`, allowing the provided statements between questions to fail on an unfinished answer."""
    statements = ast.parse(source).body
    future_imports = [node for node in statements if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    for node in statements:
        try:
            exec(compile(ast.Module([*future_imports, node], []), key.assignment.stub_module_path, "exec"), namespace)
        except Exception as error:
            is_step = get_defined_name(node) not in key.questions and bool(namespace.keys() & key.questions.keys())
            uses_withheld_name = isinstance(error, NameError) and error.name not in key.assignment.settings.given
            if not is_step or uses_withheld_name:
                raise


def list_empty_answers(solution: Any, stub: Any, checks: list[Check]) -> list[EmptyAnswer]:
    if isinstance(solution, type):
        return [EmptyAnswer("the stub", stub, checks)]
    if not callable(solution):
        values = {"None": None, "zero": _make_zeros_like(solution)}
        return [
            EmptyAnswer(label, value, checks) for label, value in values.items() if literal(value) != literal(solution)
        ]

    def return_zeros(*args: Any, **kwargs: Any) -> Any:
        """Mutate no argument and raise no exception, but advance a generator as the solution does."""
        if any(map(callable, args)):  # the solution would make callbacks, which a check may count
            return 0
        with suppress(Exception):
            copies = [arg if isinstance(arg, np.random.Generator) else copy_value(arg) for arg in args]
            return _make_zeros_like(solution(*copies, **kwargs))
        return None

    # `return_zeros` runs the solution, whose output and files would pass a check that observes side effects.
    result_checks = [check for check in checks if not any(variant.fixture_source for variant in check.variants)]
    return [
        EmptyAnswer("the stub", stub, checks),
        EmptyAnswer("returning None", lambda *_, **__: None, checks),
        EmptyAnswer("returning zeros of the right shape", return_zeros, result_checks),
    ]


def _make_zeros_like(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.zeros_like(value)
    if is_table(value):
        return value.map(_make_zeros_like)
    if isinstance(value, dict):
        return {key: _make_zeros_like(item) for key, item in value.items()}
    for container_type in (list, tuple, set):
        if isinstance(value, container_type):
            return container_type(map(_make_zeros_like, value))
    return type(value)() if isinstance(value, int | float | str | np.number) else None
