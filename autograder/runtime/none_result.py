"""Explaining from a function's source why it returned None. The source does not show which path a call took."""

import ast
import inspect
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from types import CodeType

from autograder.runtime.function_source import parse_function, walk_own_scope

IN_PLACE_METHODS = frozenset(
    {"add", "append", "clear", "discard", "extend", "fill", "insert", "remove", "reverse", "shuffle", "sort", "update"}
)
MISSING_RETURN = "Is a `return` missing?"


def explain_none_result(function: object) -> str:
    """Return the likely causes, or "" if the source shows none."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    return _explain_code(code) if isinstance(code, CodeType) else ""


def explain_none_variable(nodes: Iterable[ast.AST], names: Collection[str]) -> str:
    """Describe the first of `nodes` that assigns the result of a call that returns None to one of `names`."""
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in names and (cause := describe_none_call(value)):
                return cause
    return ""


def describe_none_call(node: ast.AST | None) -> str:
    """Return "" unless `node` is a call that is known to return None."""
    match node:
        case ast.Call(ast.Name("print")):
            return f"Line {node.lineno} takes the result of `print()`, which shows a value and returns None."
        case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), _)):  # `np.sort` and `np.append` return new arrays
            return ""
        case ast.Call(ast.Attribute(_, method)) if method in IN_PLACE_METHODS:
            effect = "changes its object in place and returns None"
            return f"Line {node.lineno} takes the result of `.{method}()`, which {effect}."
    return ""


@lru_cache(maxsize=64)
def _explain_code(code: CodeType) -> str:
    definition = parse_function(code)
    if definition is None:
        return ""
    nodes = [*walk_own_scope(definition)]
    returns = [node for node in nodes if isinstance(node, ast.Return)]
    if not any(node.value for node in returns):
        is_printing = any(isinstance(node, ast.Name) and node.id == "print" for node in nodes)
        return f"{MISSING_RETURN} Printing a value does not return it." if is_printing else MISSING_RETURN
    cause = next(_describe_none_returns(returns, nodes), "")
    exits = [*_find_exits(definition.body)]
    if not exits:
        return cause
    loop = next((node for node in exits if isinstance(node, ast.For | ast.While)), None)
    example = f", as when the loop on line {loop.lineno} finishes or never starts" if loop else ""
    if cause:
        return f"{cause}\nThe function can also end without reaching a `return`{example}."
    return f"{MISSING_RETURN} The function can end without reaching one{example}."


def _describe_none_returns(returns: list[ast.Return], nodes: list[ast.AST]) -> Iterator[str]:
    """Yield the ways in which a `return` statement gives None, the least obvious first."""
    yield from filter(None, (describe_none_call(node.value) for node in returns))
    if cause := explain_none_variable(nodes, {node.value.id for node in returns if isinstance(node.value, ast.Name)}):
        yield cause
    for node in returns:
        match node.value:
            case None:
                yield f"The `return` on line {node.lineno} has no value, so it gives None."
            case ast.Constant(None):
                yield f"Line {node.lineno} returns None."


def _find_exits(statements: list[ast.stmt]) -> Iterator[ast.stmt | None]:
    """Yield each statement after which control may reach the end of `statements`, and None for an empty branch."""
    # A docstring that was left below the code does nothing.
    code = [node for node in statements if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]
    if any(isinstance(node, ast.Return | ast.Raise) for node in code):
        return
    match last := code[-1] if code else None:
        case ast.If(_, body, else_body):
            branches = [body, else_body]
        case ast.With(_, body):
            branches = [body]
        case ast.Try(body, handlers, else_body):
            branches = [body + else_body, *(handler.body for handler in handlers)]
        case ast.While(ast.Constant(True)) if not _has_break(last):
            branches = []
        case ast.For(orelse=[_, *_] as else_body) | ast.While(orelse=[_, *_] as else_body) if not _has_break(last):
            branches = [else_body]
        case _:
            branches = []
            yield last
    for branch in branches:
        yield from _find_exits(branch)


def _has_break(loop: ast.AST) -> bool:
    return any(isinstance(node, ast.Break) for node in walk_own_scope(loop))
