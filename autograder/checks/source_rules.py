"""Assertions about the constructs that an answer and its helpers use. They read the source and run nothing."""

import ast
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from autograder.assignment.settings import suggest_name
from autograder.results import SourceLocation
from autograder.rpc.exceptions import format_location
from autograder.rpc.failures import BannedCall, SubmissionFailure, UnsupportedValue
from autograder.submission.definitions import Definition, find_recursive_references

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Construct(NamedTuple):
    description: str
    node_types: tuple[type[ast.AST], ...] = ()


CONSTRUCTS = {
    "loop": Construct("a loop", (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)),
    "for": Construct("a `for` statement", (ast.For, ast.AsyncFor)),
    "while": Construct("a `while` statement", (ast.While,)),
    "comprehension": Construct("a comprehension", COMPREHENSIONS),
    "recursion": Construct("recursion"),
    "if": Construct("`if`", (ast.If, ast.IfExp)),
    "match": Construct("`match`", (ast.Match,)),
    "break": Construct("`break`", (ast.Break,)),
    "continue": Construct("`continue`", (ast.Continue,)),
    "try": Construct("`try`", (ast.Try, ast.TryStar)),
    "with": Construct("`with`", (ast.With, ast.AsyncWith)),
    "lambda": Construct("`lambda`", (ast.Lambda,)),
    "yield": Construct("`yield`", (ast.Yield, ast.YieldFrom)),
    "global": Construct("`global` or `nonlocal`", (ast.Global, ast.Nonlocal)),
    "import": Construct("`import`", (ast.Import, ast.ImportFrom)),
    "slice": Construct("a slice", (ast.Slice,)),
    "f-string": Construct("an f-string", (ast.JoinedStr,)),
}

type ConstructName = str | type[ast.AST]


def assert_avoids(
    student: Any, name: str, *constructs: ConstructName, ignore: Collection[str] = (), fails_question: bool = False
) -> None:
    """Assert that the answer `name` and the helpers that it refers to use none of `constructs`.

    `name` may be `Class.method`. Helpers in `ignore` are not read. With `fails_question`, a violation fails every
    check of the question.
    """
    definitions = student._client.find_definitions(name, ignore)
    for construct in _resolve_constructs(constructs):
        for location in _locate_construct(construct, definitions):
            message = f"`{name}` must not use {construct.description}, but does\n{format_location(location)}"
            raise (BannedCall if fails_question else SubmissionFailure)(message, location)


def assert_uses(
    student: Any, name: str, *constructs: ConstructName, ignore: Collection[str] = (), fails_question: bool = False
) -> None:
    """Assert that the answer `name` or the helpers that it refers to use each of `constructs`. See `assert_avoids`."""
    definitions = student._client.find_definitions(name, ignore)
    for construct in _resolve_constructs(constructs):
        if not any(_locate_construct(construct, definitions)):
            location = definitions[0].locate_node(definitions[0].node) if definitions else None
            message = f"`{name}` must use {construct.description}, but does not\n{format_location(location)}"
            raise (BannedCall if fails_question else SubmissionFailure)(message.strip(), location)


def _resolve_constructs(names: tuple[ConstructName, ...]) -> list[Construct]:
    if not names:
        raise UnsupportedValue(f"a source rule needs at least one construct. Choose from: {', '.join(CONSTRUCTS)}.")
    for name in names:
        if not (isinstance(name, type) and issubclass(name, ast.AST)) and str(name) not in CONSTRUCTS:
            raise UnsupportedValue(f"there is no construct {name!r}. {suggest_name(str(name), [*CONSTRUCTS])}")
    return [CONSTRUCTS[each] if isinstance(each, str) else Construct(f"`{each.__name__}`", (each,)) for each in names]


def _locate_construct(construct: Construct, definitions: list[Definition]) -> Iterator[SourceLocation]:
    if construct is CONSTRUCTS["recursion"]:
        yield from (definition.locate_node(node) for definition, node in find_recursive_references(definitions))
    for definition in definitions:
        for parent in (node for node in ast.walk(definition.node) if hasattr(node, "lineno")):
            # An operator or a `comprehension` clause has no line of its own.
            nodes = [parent, *(child for child in ast.iter_child_nodes(parent) if not hasattr(child, "lineno"))]
            if any(isinstance(node, construct.node_types) for node in nodes):
                yield definition.locate_node(parent)
