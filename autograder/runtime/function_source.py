"""The syntax tree of a student's function, from which a failure is explained."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType


@lru_cache(maxsize=64)
def parse_function(code: CodeType) -> ast.FunctionDef | None:
    """Return the definition with the line numbers of its file, or None if `code` has no source or is not a `def`."""
    try:
        lines, first_line_number = inspect.getsourcelines(code)
        [definition] = ast.parse(textwrap.dedent("".join(lines))).body
    except (OSError, SyntaxError, ValueError):
        return None
    return ast.increment_lineno(definition, first_line_number - 1) if isinstance(definition, ast.FunctionDef) else None


def walk_own_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the descendants of `node` in source order, without those of nested functions and classes."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef):
            yield child
            yield from walk_own_scope(child)
