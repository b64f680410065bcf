"""Classifies the top-level statements of `solution.py`: which ones students receive, and where."""

import ast
import builtins
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from autograder.assignment.outline import get_defined_name, list_defined_names

# Code that reads these is about the solution file itself, as in `if __name__ == "__main__":`.
FILE_ATTRIBUTES = frozenset({"__name__", "__file__"})
NON_MUTATING_FUNCTIONS = frozenset({*dir(builtins), "display"} - {"setattr", "delattr", "next"})


class Role(Enum):
    IMPORT = auto()  # handed out at the top
    SETUP = auto()  # handed out before the first question
    STEP = auto()  # handed out at its position between the questions
    QUESTION = auto()  # replaced by a stub
    ANSWER = auto()  # withheld: a private helper, or further code of an answer
    OMITTED = auto()  # withheld, and no part of any answer: a docstring, a self-test, a `print`


@dataclass(frozen=True)
class SolutionStatement:
    node: ast.stmt
    role: Role


def classify_statements(
    module: ast.Module, questions: Collection[str], given: Collection[str]
) -> list[SolutionStatement]:
    """Return each top-level statement of `module` with its role, in source order."""
    classifier = _Classifier(module, questions, given)
    return [SolutionStatement(node, classifier.classify_statement(node)) for node in module.body]


class _Classifier:
    """Call `classify` on each statement in order, because a role depends on the earlier statements."""

    def __init__(self, module: ast.Module, questions: Collection[str], given: Collection[str]) -> None:
        nodes = list(_walk_module_scope(module))
        aliases = {node.name.id for node in nodes if isinstance(node, ast.TypeAlias)}
        self._questions = set(questions)
        self._given = set(given) | {name for name in aliases if not name.startswith("_")}
        self._imported = {(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
        self._withheld = set(FILE_ATTRIBUTES) | ({*map(get_defined_name, module.body)} - self._given - self._questions)
        self._defined: set[str] = set()
        # A statement that reads one of these names cannot be moved above the questions.
        self._order_dependent = set(questions)

    def classify_statement(self, node: ast.stmt) -> Role:
        questions = [name for name in list_defined_names(node) if name in self._questions]
        name = next((name for name in questions if name not in self._defined), get_defined_name(node))
        role = self._choose_role(node, name)
        self._defined.update([name, *questions])
        if role is Role.ANSWER or (role is Role.QUESTION and not get_defined_name(node)):
            self._withheld |= _find_modified_names(node, self._given) - self._given - self._imported - self._questions
        if role in (Role.STEP, Role.QUESTION, Role.ANSWER) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
            self._order_dependent |= _find_names(node) & self._given
        return role

    def _choose_role(self, node: ast.stmt, name: str) -> Role:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return Role.IMPORT
        if name in self._questions and name not in self._defined:
            return Role.QUESTION
        if name and name not in self._given:
            return Role.ANSWER
        if not name and (withheld_role := self._choose_withheld_role(node)):
            return withheld_role
        if not self._defined & self._questions:
            return Role.SETUP
        # A function above may use a `given` definition, so it goes first unless that could change its value.
        is_movable = isinstance(node, ast.FunctionDef | ast.ClassDef) or not _find_names(node) & self._order_dependent
        return Role.SETUP if name and name not in self._defined and is_movable else Role.STEP

    def _choose_withheld_role(self, node: ast.stmt) -> Role | None:
        """Return the role of a statement that is not a definition, or None if students receive it."""
        modified, names = _find_modified_names(node, self._given), _find_names(node)
        if modified & self._questions:
            return Role.ANSWER
        if modified & self._given:
            return Role.OMITTED if names & self._withheld else None
        if modified - self._imported:
            return Role.ANSWER
        # What remains configures a library, as `np.random.seed(0)` does, or has no effect.
        return Role.OMITTED if not modified or names & (self._withheld | self._questions) else None


def _walk_module_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without descending into functions, classes and comprehension targets."""
    yield node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _walk_module_scope(child)


def _find_names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _find_modified_names(statement: ast.stmt, given: set[str]) -> set[str]:
    """Return the global names that `statement` binds, or whose values it appears to mutate."""
    modified: set[str] = set()
    temporary: set[str] = set()
    for node in _walk_module_scope(statement):
        match node:
            case (
                ast.For(target=target, iter=source)
                | ast.withitem(context_expr=source, optional_vars=ast.expr() as target)
            ):
                temporary |= _find_names(target) - given
                # `for row in ROWS: row.clear()` mutates ROWS.
                if _mutates_any(statement, _find_names(target)):
                    modified |= _find_names(source) & given
            case ast.Name(ctx=ast.Store() | ast.Del()):
                modified.add(node.id)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                modified.add(name)
            case ast.alias(name=name, asname=asname):
                modified.add((asname or name).partition(".")[0])
            case _:
                modified |= _find_mutated_names(node, given)
    return modified - temporary


def _mutates_any(statement: ast.stmt, names: set[str]) -> bool:
    return any(_find_mutated_names(node, names) & names for node in _walk_module_scope(statement))


def _find_mutated_names(node: ast.AST, given: set[str]) -> set[str]:
    """Return the names whose values `node` mutates. A call whose result is discarded counts as a mutation."""
    match node:
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return _find_root_name(node)
        case ast.Expr(ast.Call() as call):
            return _find_names_mutated_by_call(call, given)
    return set()


def _find_names_mutated_by_call(call: ast.Call, given: set[str]) -> set[str]:
    function, receiver = call.func, _find_root_name(call.func)
    arguments = [_find_root_name(argument) for argument in call.args if not isinstance(argument, ast.Call)]
    if isinstance(function, ast.Attribute) and receiver <= given:
        # `RAW.remove(low)` mutates RAW and not low. `RAW.dropna().min()` mutates a temporary value.
        return set() if any(isinstance(node, ast.Call) for node in ast.walk(function)) else receiver
    if isinstance(function, ast.Attribute) or receiver <= given:
        return receiver.union(*arguments[:1])  # `random.shuffle(RAW)`
    return set() if receiver <= NON_MUTATING_FUNCTIONS else set().union(*arguments) or receiver


def _find_root_name(node: ast.expr) -> set[str]:
    """Return {"a"} for `a.b[0].c()`, or an empty set if the expression does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()
