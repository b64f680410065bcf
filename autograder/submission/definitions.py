"""The syntax trees of an answer and of the helpers that it refers to, from a program's text or from live objects."""

import ast
import inspect
import linecache
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Protocol

from autograder.results import SourceLocation
from autograder.submission.program import Program, read_program

FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Scope(Protocol):
    def resolve(self, dotted_name: str) -> list["Definition"]:
        """Return the student's code behind a global name, or behind `helpers.name`."""


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    node: ast.AST
    label: str
    lines: list[str]  # of the file or cell
    scope: Scope

    def locate_node(self, node: ast.AST) -> SourceLocation:
        line_number = getattr(node, "lineno", 1)
        name = self.name if isinstance(self.node, (*FUNCTION_NODES, ast.ClassDef)) else ""
        return SourceLocation(self.label, line_number, name, "".join(self.lines[line_number - 1 : line_number]).strip())


def collect_definitions(roots: list[Definition], method_name: str, ignored: Collection[str]) -> list[Definition]:
    """Return `roots`, or their method `method_name`, followed by everything that those refer to, transitively."""
    methods = {
        node.name: replace(root, name=node.name, node=node)
        for root in (roots if method_name else [])
        for node in ast.iter_child_nodes(root.node)
        if isinstance(node, ast.FunctionDef)
    }
    definitions = [methods[method_name]] if method_name in methods else [*roots]
    visited = {(each.label, getattr(each.node, "lineno", 0)) for each in [*roots, *definitions]}
    for definition in definitions:
        names = [name for name in _list_global_references(definition.node) if name not in ignored]
        attributes = [node.attr for node in ast.walk(definition.node) if isinstance(node, ast.Attribute)]
        helpers = [helper for name in names for helper in _select_callables(definition.scope.resolve(name))]
        for helper in helpers + [methods[name] for name in attributes if name in methods and name not in ignored]:
            if (key := (helper.label, getattr(helper.node, "lineno", 0))) not in visited:
                visited.add(key)
                definitions.append(helper)
    return definitions


def find_recursive_references(definitions: list[Definition]) -> Iterator[tuple[Definition, ast.AST]]:
    """Yield each reference by which a function, method or named lambda leads back to itself."""
    references: dict[str, list[tuple[str, Definition, ast.AST]]] = {}
    for definition in definitions:
        for name, function in _list_named_functions(definition):
            references.setdefault(name, []).extend((to, definition, node) for to, node in _list_callees(function))
    for name, outgoing in references.items():
        callers = {name}
        while new := {n for n, edges in references.items() if any(to in callers for to, *_ in edges)} - callers:
            callers |= new
        yield from ((definition, node) for to, definition, node in outgoing if to in callers)


def _list_named_functions(definition: Definition) -> Iterator[tuple[str, ast.AST]]:
    """A method's name starts with a dot, so that `text.count(...)` in a function `count` is not recursion."""
    if isinstance(definition.node, ast.Lambda):
        yield definition.name, definition.node
    for node in ast.walk(definition.node):
        match node:
            case ast.FunctionDef(name, ast.arguments(args=[ast.arg("self" | "cls"), *_])):
                yield f".{name}", node
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name, node
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                yield name, function


def _list_callees(function: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    variables = _list_local_variables(function)
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Load()) if name not in variables:
                yield name, node
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super")))):
                pass
            case ast.Call(ast.Attribute(owner, name)):
                # `self.items.append(...)` in a method `append` delegates to a container.
                is_self = isinstance(owner, ast.Name) and owner.id in ("self", "cls")
                if is_self or not any(hasattr(container, name) for container in (list, dict, set, str)):
                    yield f".{name}", node


def _list_local_variables(function: ast.AST) -> set[str]:
    nodes = list(ast.walk(function)) if isinstance(function, FUNCTION_NODES) else []
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (stored | {node.arg for node in nodes if isinstance(node, ast.arg)}) - declared


def _list_global_references(root: ast.AST) -> Iterator[str]:
    variables = _list_local_variables(root)
    for node in ast.walk(root):
        match node:
            case ast.Name(name, ast.Load()) if name not in variables:
                yield name
            case ast.Attribute(ast.Name(name), attribute) if name not in variables:
                yield f"{name}.{attribute}"


def _select_callables(definitions: list[Definition]) -> Iterator[Definition]:
    """Of a variable, keep the functions that it holds: the code that computes a constant is not called."""
    for definition in definitions:
        value = definition.node.value if isinstance(definition.node, ast.Assign | ast.AnnAssign) else None
        if value is None or isinstance(value, ast.Name | ast.Attribute):
            yield definition
        else:
            parts = [node for node in ast.walk(value) if isinstance(node, ast.Lambda | ast.Name)]
            yield replace(definition, node=ast.copy_location(ast.Tuple([*parts], ast.Load()), definition.node))


def parse_source(source: str | bytes) -> ast.Module:
    """Return an empty module if `source` does not parse."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        return ast.parse(source)
    return ast.Module([], [])


class ProgramScope:
    """Resolves names in a program's text, and in the modules beside it."""

    def __init__(self, program: Program, importers: tuple[str, ...] = ()) -> None:
        self._program, self._importers = program, (*importers, program.path)
        self._modules: dict[str, ProgramScope | None] = {}

    def resolve(self, dotted_name: str) -> list[Definition]:
        name, _, attribute = dotted_name.partition(".")
        for step in reversed(self._program.steps):
            if step.statement.code and (name in step.statement.binds or step.statement.is_star_import):
                found = self._resolve_statement(step.label, step.statement.text, step.statement.line, name, attribute)
                if found or name in step.statement.binds:
                    return found
        return []

    def _resolve_statement(self, label: str, text: str, line: int, name: str, attribute: str) -> list[Definition]:
        definitions = []
        for statement in ast.increment_lineno(parse_source(text), line - 1).body:
            if not attribute and not isinstance(statement, ast.Import | ast.ImportFrom):
                definitions.append(Definition(name, statement, label, self._lines[label], self))
            for module_name, member in _list_import_targets(statement, name, attribute):
                module = self._open_module(module_name)
                definitions += module.resolve(member) if module else []
        return definitions

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        listings = [*self._program.listings, *(each for script in self._program.scripts.values() for each in script)]
        return {listing.label: listing.text.split("\n") for listing in listings}

    def _open_module(self, name: str) -> "ProgramScope | None":
        if name not in self._modules:
            files, stem = self._program.files, name.replace(".", "/")
            paths = [path for path in files if f"/{path}".endswith((f"/{stem}.py", f"/{stem}/__init__.py"))]
            path = min((p for p in paths if p not in self._importers and files[p].strip()), key=len, default="")
            program = replace(read_program(path, files[path]), files=files) if path else None
            self._modules[name] = ProgramScope(program, self._importers) if program else None
        return self._modules[name]


def _list_import_targets(statement: ast.stmt, name: str, attribute: str) -> Iterator[tuple[str, str]]:
    """Yield the module and the member that `name`, or `name.attribute`, may stand for."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""
            for alias in (each for each in node.names if (each.asname or each.name) in (name, "*")):
                original = name if alias.name == "*" else alias.name
                yield (f"{package}.{original}".lstrip("."), attribute) if attribute else (package, original)


class LiveScope:
    """Resolves names in a populated namespace: a notebook's, or that of a known answer."""

    def __init__(self, variables: dict[str, Any], directories: Iterable[Path], main: dict[str, Any]) -> None:
        """Code counts if it was run in the namespace `main`, or comes from a file in one of `directories`."""
        self._variables, self._directories, self._main = variables, tuple(directories), main

    def resolve(self, dotted_name: str) -> list[Definition]:
        name, _, attribute = dotted_name.partition(".")
        value = self._variables.get(name)
        if attribute:
            value = vars(value).get(attribute) if isinstance(value, ModuleType) else None
        members = vars(value).values() if isinstance(value, type) else [value]
        functions = [inspect.unwrap(getattr(each, "__func__", each)) for each in members if callable(each)]
        node_types = (ast.ClassDef,) if isinstance(value, type) else FUNCTION_NODES
        found = (self._find_source(f, attribute or name, node_types) for f in functions if isinstance(f, FunctionType))
        definition = next(filter(None, found), None)
        return [definition] if definition else []

    def _find_source(self, function: FunctionType, name: str, node_types: tuple[Any, ...]) -> Definition | None:
        path, first_line = Path(function.__code__.co_filename), function.__code__.co_firstlineno
        is_notebook_code = function.__globals__ is self._main and path.name != "<string>"
        if not is_notebook_code and path.parent not in self._directories:
            return None
        lines = linecache.getlines(function.__code__.co_filename)
        enclosing = [
            node
            for node in ast.walk(parse_source("".join(lines)))
            if isinstance(node, node_types)
            if min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) <= first_line <= node.end_lineno
        ]
        scope = LiveScope(function.__globals__, self._directories, self._main)
        label = path.name if path.parent in self._directories else "its cell"
        return (
            Definition(getattr(enclosing[-1], "name", name), enclosing[-1], label, lines, scope) if enclosing else None
        )
