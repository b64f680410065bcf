"""The names that an assignment asks for, read from its solution without running it."""

import ast
import traceback
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import UsageError


@dataclass(frozen=True)
class Outline:
    names: tuple[str, ...]  # functions, classes and variables, in source order
    parameters: dict[str, list[str]]  # positional parameter names, by function
    required: dict[str, int]  # number of positional parameters without a default, by function
    keywords: dict[str, list[str]]  # keyword-only parameter names, by function
    classes: frozenset[str]

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.parameters and name not in self.classes)

    def select_names(self, selected: set[str]) -> "Outline":
        return replace(
            self,
            names=tuple(name for name in self.names if name in selected),
            parameters={name: each for name, each in self.parameters.items() if name in selected},
            classes=self.classes & selected,
        )


def get_defined_name(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def list_defined_names(statement: ast.stmt) -> list[str]:
    """Unlike `get_defined_name`, also cover tuple assignments and chained assignments."""
    if not isinstance(statement, ast.Assign):
        return [name] if (name := get_defined_name(statement)) else []
    nodes = (node for target in statement.targets for node in ast.walk(target))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def parse_file(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise UsageError(describe_load_error(path, error)) from None


def describe_load_error(path: Path, error: BaseException) -> str:
    """Format `error`, raised while loading the author's file `path`, as one line."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    line_numbers = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path]
    location = f"{path}, line {line_numbers[-1]}" if line_numbers else path
    return f"{location}: {type(error).__name__}: {' '.join(str(error).split())}"


def read_outline(path: Path, given: list[str], checked_names: Collection[str] = ()) -> Outline:
    """A name in a tuple assignment is a question only if it is among `checked_names`, as it is often a helper."""
    definitions = {
        name: statement
        for statement in parse_file(path).body
        for name in list_defined_names(statement)
        if name in checked_names or get_defined_name(statement)
        if not name.startswith(("_", "ANSWER_")) and name not in given
    }
    functions = {
        name: statement.args for name, statement in definitions.items() if isinstance(statement, ast.FunctionDef)
    }
    parameters = {
        name: [parameter.arg for parameter in args.posonlyargs + args.args] for name, args in functions.items()
    }
    required = {name: len(parameters[name]) - len(args.defaults) for name, args in functions.items()}
    keywords = {name: [parameter.arg for parameter in args.kwonlyargs] for name, args in functions.items()}
    classes = frozenset(name for name, statement in definitions.items() if isinstance(statement, ast.ClassDef))
    return Outline(tuple(definitions), parameters, required, keywords, classes)
