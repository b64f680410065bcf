"""Reads marimo notebooks, which are Python files that wrap each cell in a decorated function."""

import ast
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter

from autograder.submission.cells import Cell, Document
from autograder.submission.modules import decode_module
from autograder.submission.statements import Statement, split_statements


def read_marimo_notebook(path: str, content: bytes) -> Document:
    sources = [
        source for statement in split_statements(decode_module(path, content)) if (source := _unwrap_cell(statement))
    ]
    sources = _rename_cell_locals(sources)
    return Document(tuple(Cell(index, "code", sources[index]) for index in _sort_by_dataflow(sources)))


def _unwrap_cell(statement: Statement) -> str:
    """Return the source of the cell that `statement` wraps, or "" for marimo's own statements and disabled cells."""
    if not statement.code:
        return statement.text
    match ast.parse(statement.text).body[0]:
        case ast.With(body=body):  # with app.setup
            return _get_source(statement.text, body)
        case ast.Expr(ast.Call(ast.Attribute(attr="_unparsable_cell"), [ast.Constant(str(source)), *_])):
            return source
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() as definition if definition.decorator_list:
            decorator = definition.decorator_list[0]
            if "disabled=True" in ast.unparse(decorator):
                return ""
            if not ast.unparse(decorator).startswith("app.cell"):  # app.function or app.class_definition
                return "\n".join(statement.text.split("\n")[decorator.end_lineno :])
            return _get_source(statement.text, [node for node in definition.body if not isinstance(node, ast.Return)])
    return ""


def _get_source(text: str, body: list[ast.stmt]) -> str:
    if not body:
        return ""
    first_line = min(node.lineno for node in [body[0], *getattr(body[0], "decorator_list", [])])
    indent = " " * body[0].col_offset
    return "\n".join(line.removeprefix(indent) for line in text.split("\n")[first_line - 1 : body[-1].end_lineno])


def _get_bound_names(source: str) -> set[str]:
    return {name for statement in split_statements(source) for name in statement.binds}


def _rename_cell_locals(sources: list[str]) -> list[str]:
    """In marimo, a name with a leading underscore is local to its cell. Rename those that several cells bind."""
    local_names = [{name for name in _get_bound_names(source) if re.match(r"_[^_]", name)} for source in sources]
    cell_counts = Counter(name for names in local_names for name in names)
    return [
        _add_suffix(source, {name for name in names if cell_counts[name] > 1}, f"_cell_{index + 1}")
        for index, (source, names) in enumerate(zip(sources, local_names, strict=True))
    ]


def _add_suffix(source: str, names: set[str], suffix: str) -> str:
    return re.sub(r"""(?<![\w."'])_\w+""", lambda word: word[0] + suffix if word[0] in names else word[0], source)


def _sort_by_dataflow(sources: list[str]) -> list[int]:
    """Return the cells' indexes with each cell after those that bind the names it reads."""
    defining_cell = {name: index for index, source in enumerate(sources) for name in _get_bound_names(source)}
    dependencies = {}
    for index, source in enumerate(sources):
        names = {name for statement in split_statements(source) for name in statement.reads}
        dependencies[index] = sorted({defining_cell[name] for name in names if name in defining_cell} - {index})
    try:
        return list(TopologicalSorter(dependencies).static_order())
    except CycleError:
        return list(dependencies)
