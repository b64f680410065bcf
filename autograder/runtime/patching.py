"""Replacing a student's function by a substitute wherever their program refers to it."""

import inspect
from collections.abc import Callable, MutableMapping
from contextlib import ExitStack
from types import CodeType, FunctionType
from typing import Any

from autograder.rpc.messages import FunctionSignature


def _relay(*args: Any, **kwargs: Any) -> Any:
    target: Any = ...  # this constant is replaced by the substitute, in a copy of the code object
    return target(*args, **kwargs)


def is_relay(code: CodeType) -> bool:
    return code.co_filename == _relay.__code__.co_filename


def restore_on_exit(stack: ExitStack, scope: MutableMapping[str, Any], name: str) -> None:
    if name in scope:
        stack.callback(scope.__setitem__, name, scope[name])
    else:
        stack.callback(scope.pop, name, None)


def patch_function(
    stack: ExitStack, name: str, substitute: object, scopes: list[dict[str, Any]], graded_name: str
) -> None:
    """Patch until `stack` closes. `scopes[0]` is the program's, and `graded_name` is never replaced."""
    program_scope = scopes[0]
    original: Any = program_scope.get(name)
    bindings = [
        (scope, alias)
        for scope in (scopes if callable(original) else ())
        for alias, value in scope.items()
        if value is original and alias != graded_name
    ]
    for scope, alias in [*bindings, (program_scope, name)]:
        restore_on_exit(stack, scope, alias)
        scope[alias] = substitute
    # Replacing the code also reaches references in a dict, a class, a default value or a `partial`.
    is_patchable = type(original) is FunctionType and not original.__closure__
    is_students = is_patchable and any(original.__globals__ is scope for scope in scopes)
    if is_students and original is not program_scope.get(graded_name):
        constants = tuple(substitute if constant is ... else constant for constant in _relay.__code__.co_consts)
        stack.callback(setattr, original, "__code__", original.__code__)
        original.__code__ = _relay.__code__.replace(co_consts=constants)


def adapt_signature(substitute: Callable[..., Any], original: Any, signature: FunctionSignature) -> Callable[..., Any]:
    """Accept calls by the student's own signature, which may have other names, defaults or extra options."""
    if type(original) is not FunctionType:
        return substitute
    expected_names = signature.parameters
    student_parameters = [*inspect.signature(original).parameters.values()]
    options = [
        parameter
        for parameter in student_parameters[len(expected_names) :]
        if parameter.default is not parameter.empty and parameter.name not in expected_names + signature.keyword_only
    ]
    positional_options = [option.name for option in options if option.kind is not option.KEYWORD_ONLY]
    unpatched = FunctionType(original.__code__, original.__globals__, None, original.__defaults__, original.__closure__)
    unpatched.__kwdefaults__ = original.__kwdefaults__

    def call(*args: Any, **kwargs: Any) -> Any:
        if not kwargs and len(args) == len(expected_names):
            return substitute(*args)
        passed = dict(zip(positional_options, args[len(expected_names) :], strict=False)) | kwargs
        if not all(_is_neutral_option(passed.get(option.name, option.default), option.default) for option in options):
            return unpatched(*args, **kwargs)  # the call asks for behavior that the solution lacks
        for option in options:
            kwargs.pop(option.name, None)
        for index in range(len(args), min(len(student_parameters), len(expected_names))):
            parameter = student_parameters[index]
            value = kwargs.pop(
                parameter.name, parameter.default if index < signature.required_count else parameter.empty
            )
            if value is not parameter.empty:
                kwargs[parameter.name if parameter.name in expected_names else expected_names[index]] = value
        return substitute(*(args[: len(expected_names)] if positional_options else args), **kwargs)

    return call


def _is_neutral_option(value: object, default: object) -> bool:
    """Return whether `value` is the default, or a flag such as `verbose`."""
    return value is default or type(value) is bool or (type(value) in (int, float, str) and value == default)
