"""Explaining an exception from the student's line that raised it: the values there, and the likely cause."""

import ast
import builtins
import difflib
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType
from typing import Any

import numpy as np

from autograder.rpc.formatting import Formatter
from autograder.runtime.function_source import parse_function, walk_own_scope
from autograder.runtime.none_result import describe_none_call, explain_none_variable
from autograder.runtime.stops import is_raised_explicitly

MAX_SHOWN_VARIABLES, MAX_VALUE_CHARACTERS = 6, 60
SHOWN_TYPES = (type(None), bool, int, float, complex, str, list, tuple, set, frozenset, dict, range)
FUNCTION_TYPES = (BuiltinFunctionType, FunctionType, MethodType)
MISSING_BRACKETS = "Are the brackets that call it missing?"


@dataclass(frozen=True)
class _FailedLine:
    frame: FrameType
    function_nodes: list[ast.AST]
    nodes: list[ast.AST]  # those that start on the line
    read_names: list[str]
    variables: dict[str, Any]  # the local ones among `read_names` that have a value


def explain_exception(error: Exception, is_student_frame: Callable[[FrameType], bool]) -> str:
    """Return the lines that follow the exception's location in a message, or ""."""
    entries = [*traceback.walk_tb(error.__traceback__)]
    student_entries = [entry for entry in entries if is_student_frame(entry[0])]
    if not student_entries or (student_entries[-1] is entries[-1] and is_raised_explicitly(error)):
        return ""
    with suppress(Exception):  # an explanation must never replace the error
        if line := _inspect_line(*student_entries[-1]):
            return "\n".join(filter(None, [_describe_variables(line.variables), _find_cause(error, line)]))
    return ""


def _inspect_line(frame: FrameType, line_number: int) -> _FailedLine | None:
    definition = parse_function(frame.f_code)
    if definition is None:
        return None
    function_nodes = [*walk_own_scope(definition)]
    nodes = [node for node in function_nodes if getattr(node, "lineno", 0) == line_number]
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    names = [n.id for n in nodes if isinstance(n, ast.Name) and (isinstance(n.ctx, ast.Load) or n in updated)]
    variables = {name: frame.f_locals[name] for name in names if name in frame.f_locals}
    return _FailedLine(frame, function_nodes, nodes, names, variables)


def _describe_variables(variables: dict[str, Any]) -> str:
    descriptions = [f"{name} {text}" for name, value in variables.items() if (text := _describe_value(value))]
    return f"where {', '.join(descriptions[:MAX_SHOWN_VARIABLES])}" if descriptions else ""


def _describe_value(value: Any) -> str:
    """Return "" for a value that only the student's code could format."""
    if type(value) is np.ndarray:
        return f"has shape {value.shape}"
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if type(value) not in SHOWN_TYPES:
        return ""
    text = Formatter(MAX_VALUE_CHARACTERS).format_value(value)
    if len(text) <= MAX_VALUE_CHARACTERS:
        return f"= {text}"
    return "" if isinstance(value, int) else f"is a {type(value).__name__} of length {len(value)}"


def _find_cause(error: Exception, line: _FailedLine) -> str:
    if isinstance(error, UnboundLocalError):
        return _explain_unbound_variable(line)
    if isinstance(error, AttributeError):
        return _explain_attribute_error(error, line)
    if not isinstance(error, TypeError):
        return ""
    # A TypeError names the type that it rejects only in its text.
    text = str(error)
    if "'NoneType'" in text:
        return _explain_none_operand(line)
    return next(_explain_type_error(text, line), "")


def _explain_unbound_variable(line: _FailedLine) -> str:
    frame = line.frame
    local_names = (*frame.f_code.co_varnames, *frame.f_code.co_cellvars)
    comprehension_names = {
        target.id
        for node in line.function_nodes
        if isinstance(node, ast.comprehension)
        for target in ast.walk(node.target)
        if isinstance(target, ast.Name) and target in line.nodes
    }
    name = next(n for n in line.read_names if n in local_names and n not in {*frame.f_locals, *comprehension_names})
    summary = f"`{name}` has no value yet: no line that sets it has run."
    if name in frame.f_globals or name in vars(builtins):
        return f"{summary} The function sets it somewhere, so it does not see the `{name}` outside."
    if similar_names := difflib.get_close_matches(name, [*frame.f_locals], n=1, cutoff=0.85):
        return f"{summary} Did you mean `{similar_names[0]}`?"
    stores = [n for n in line.function_nodes if isinstance(n, ast.Name) and n.id == name and type(n.ctx) is ast.Store]
    for loop in line.function_nodes:
        if stores and isinstance(loop, ast.For | ast.While):
            parts = [*walk_own_scope(loop)]
            if all(node in parts for node in stores) and not any(node in parts for node in line.nodes):
                return f"{summary} It is set inside the loop on line {loop.lineno}, which may run zero times."
    return summary


def _explain_attribute_error(error: AttributeError, line: _FailedLine) -> str:
    if isinstance(error.obj, FUNCTION_TYPES):
        return f"`{error.obj.__name__}` is a function, not its result. {MISSING_BRACKETS}"
    return _explain_none_operand(line) if error.name and error.obj is None else ""


def _explain_none_operand(line: _FailedLine) -> str:
    none_names = [name for name, value in line.variables.items() if value is None]
    # The result of a whole statement's own call is not an operand.
    results = [node.value for node in line.nodes if isinstance(node, ast.Expr | ast.Assign | ast.Return)]
    causes = (describe_none_call(node) for node in line.nodes if node not in results)
    return explain_none_variable(line.function_nodes, none_names) or next(filter(None, causes), "")


def _explain_type_error(text: str, line: _FailedLine) -> Iterator[str]:
    for name, value in line.variables.items():
        if isinstance(value, FUNCTION_TYPES) and f"'{type(value).__name__}'" in text:
            yield f"`{name}` holds the function `{value.__name__}`, not its result. {MISSING_BRACKETS}"
    for node in line.nodes:
        match node:
            case ast.AugAssign(ast.Name(name), ast.Add()) if type(line.variables.get(name)) is list:
                if text.endswith("is not iterable"):
                    yield f"`+=` joins two lists. To add one item, use `{name}.append(...)`."
            case ast.For(_, ast.Name(name)) if text.startswith("'type'") and name in vars(builtins):
                yield f"`{name}` is the name of one of Python's types, not one of your variables."
            case ast.For(_, ast.Name(name)) if type(line.variables.get(name)) is int:
                yield f"A loop cannot go through a number. To count up to it, use `range({name})`."
            case ast.Subscript(ast.Attribute(_, name)) if text.endswith("method' object is not subscriptable"):
                yield f"A method is called with round brackets: `.{name}(...)`."
