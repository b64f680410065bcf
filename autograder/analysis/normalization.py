"""Python statements in a normal form that renaming, reordering, swapped operands and dead code do not change.

A digest is Python's `hash`, so it is valid in one process only.
"""

import ast
import builtins
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

BUILTIN_NAMES = frozenset(vars(builtins))
COMMUTATIVE_OPERATORS = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
MIRRORED_COMPARISONS: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
LITERALS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IGNORED_STATEMENTS = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
BODY_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
IGNORED_FIELDS = frozenset(
    [*BODY_FIELDS, "ctx", "name", "annotation", "returns", "type_comment", "type_params", "simple", "is_async"]
)


@dataclass(slots=True)
class NormalStatement:
    first_line: int
    last_line: int  # of the header, for a compound statement
    digest: int = 0  # of the statement without its bodies
    expression_digests: list[int] = field(default_factory=list)  # of its calls, comparisons and arithmetic
    read_names: list[str] = field(default_factory=list)
    written_names: list[str] = field(default_factory=list)
    bodies: list[list[NormalStatement]] = field(default_factory=list)
    has_effect: bool = True  # beyond writing local variables and running its bodies
    is_diagnostic: bool = False  # a `print` or an `assert`


def normalize_statement(node: ast.stmt, *, keeps_dead_code: bool = False) -> list[NormalStatement]:
    """Return the normal form of a top-level statement. Raises RecursionError if it is nested too deeply."""
    statements = _Normalizer().convert_body([node])
    return statements if keeps_dead_code else _select_live(statements, _find_live_names(statements))


class _Normalizer:
    def __init__(self) -> None:
        # A local variable is labelled by how it is first bound, which depends on no name and on no other statement.
        self._labels: dict[str, object] = {}
        self._is_in_function = False
        self._current = NormalStatement(0, 0)
        self._binding: object = "variable"
        self._hashers: dict[type, Callable[[Any], int]] = {
            ast.Name: self._hash_name,
            ast.Constant: lambda node: hash(ascii(node.value)) if type(node.value) is not int else hash((node.value,)),
            ast.Attribute: lambda node: hash((node.attr, self._hash_node(node.value))),
            ast.Call: self._hash_call,
            ast.BinOp: lambda node: self._hash_arithmetic(node.op, node.left, node.right),
            ast.BoolOp: lambda node: self._add_expression(type(node.op), *sorted(map(self._hash_node, node.values))),
            ast.Compare: self._hash_comparison,
            ast.IfExp: lambda node: hash((*map(self._hash_node, (node.test, node.body, node.orelse)),)),
            ast.Lambda: lambda node: hash((self._hash_node(node.args), self._hash_node(node.body))),
            ast.arguments: self._hash_parameters,
            **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), self._hash_comprehension),
        }

    def convert_body(self, nodes: Iterable[Any]) -> list[NormalStatement]:
        statements = []
        for node in _select_reachable(nodes):
            bodies = [getattr(node, name) for name in BODY_FIELDS if name in node._fields]
            start = node.pattern if isinstance(node, ast.match_case) else node
            statement = self._current = NormalStatement(start.lineno, start.end_lineno or start.lineno)
            if bodies:
                self._convert_compound(statement, node, bodies)
            else:
                self._convert_simple(statement, node)
            statements.append(statement)
        return statements

    def _convert_simple(self, statement: NormalStatement, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                self._convert_assignment(statement, targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._convert_assignment(statement, [target], value)
            case ast.AugAssign(ast.Name(name) as target, op, value):
                self._convert_assignment(statement, [target], ast.BinOp(ast.Name(name), op, value))
            case ast.AugAssign(target, op, value):
                self._convert_assignment(statement, [target], ast.BinOp(target, op, value))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) if self._labels.get(name) in LITERALS:
                statement.digest = self._hash_fields(node)
                statement.written_names, statement.has_effect = [name], False  # such as `items.append(x)`
            case ast.Expr(ast.Call(ast.Name("print"))) | ast.Assert():
                statement.digest, statement.is_diagnostic = self._hash_fields(node), True
            case _:
                statement.digest = self._hash_fields(node)

    def _convert_assignment(self, statement: NormalStatement, targets: Sequence[ast.expr], value: ast.expr) -> None:
        value_digest = self._hash_node(value)
        statement.written_names = []  # without the variables of comprehensions
        statement.digest = hash((value_digest, *(self._hash_target(target, type(value)) for target in targets)))
        statement.has_effect = not (self._is_in_function and all(map(_is_variable_target, targets)))

    def _convert_compound(self, statement: NormalStatement, node: Any, bodies: list[list[Any]]) -> None:
        statement.last_line = max(statement.first_line, getattr(node, "test", node).lineno if node._attributes else 0)
        statement.has_effect = isinstance(node, DEFINITIONS)
        outer_scope = self._labels, self._is_in_function
        if isinstance(node, DEFINITIONS):
            self._labels, self._is_in_function = dict(self._labels), not isinstance(node, ast.ClassDef)
        match node:
            case ast.If(ast.UnaryOp(ast.Not(), test), body, [_, *_] as orelse):
                statement.digest, bodies = hash((ast.If, self._hash_node(test))), [orelse, body]
            case ast.For(target, iterable):
                statement.digest = hash((ast.For, self._hash_node(iterable), self._hash_target(target, ast.For)))
            case _:
                statement.digest = self._hash_fields(node)
        statement.written_names = []
        statement.bodies = [self.convert_body(body) for body in bodies]
        self._labels, self._is_in_function = outer_scope

    def _hash_node(self, node: Any) -> int:
        return self._hashers.get(type(node), self._hash_fields)(node)

    def _hash_fields(self, node: Any) -> int:
        if type(node) is list:
            return hash((*map(self._hash_node, node),))
        if not isinstance(node, ast.AST):
            return hash(node)
        return hash((type(node), *[self._hash_node(getattr(node, n)) for n in node._fields if n not in IGNORED_FIELDS]))

    def _hash_target(self, target: ast.expr, label: object) -> int:
        if isinstance(target, ast.Tuple | ast.List):
            return hash((*(self._hash_target(item, (label, index)) for index, item in enumerate(target.elts)),))
        self._binding = label
        return self._hash_node(target)

    def _hash_name(self, node: ast.Name) -> int:
        name = node.id
        if type(node.ctx) is ast.Store:
            self._current.written_names.append(name)
            return hash(self._labels.setdefault(name, self._binding) if self._is_in_function else "global")
        self._current.read_names.append(name)
        return hash(self._labels.get(name) or (name if name in BUILTIN_NAMES else "global"))

    def _hash_parameters(self, node: ast.arguments) -> int:
        defaults = self._hash_node(node.defaults)
        parameters = [*node.posonlyargs, *node.args, *node.kwonlyargs, *filter(None, (node.vararg, node.kwarg))]
        self._labels |= {parameter.arg: ("parameter", index) for index, parameter in enumerate(parameters)}
        return hash((len(parameters), defaults))

    def _hash_call(self, node: ast.Call) -> int:
        keywords = sorted(hash((keyword.arg, self._hash_node(keyword.value))) for keyword in node.keywords)
        return self._add_expression(ast.Call, self._hash_node(node.func), *map(self._hash_node, node.args), *keywords)

    def _hash_arithmetic(self, op: ast.operator, left: ast.expr, right: ast.expr) -> int:
        if isinstance(op, COMMUTATIVE_OPERATORS):
            operands = [*_list_operands(left, type(op)), *_list_operands(right, type(op))]
            return self._add_expression(type(op), *sorted(map(self._hash_node, operands)))
        return self._add_expression(type(op), self._hash_node(left), self._hash_node(right))

    def _hash_comparison(self, node: ast.Compare) -> int:
        operands, links = [*map(self._hash_node, [node.left, *node.comparators])], []
        for left, op, right in zip(operands, map(type, node.ops), operands[1:], strict=False):
            is_symmetric = op in (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)
            if op in MIRRORED_COMPARISONS or (is_symmetric and left > right):
                left, right = right, left
            links.append(hash((left, MIRRORED_COMPARISONS.get(op, op), right)))
        return self._add_expression(ast.Compare, *sorted(links))

    def _hash_comprehension(self, node: Any) -> int:
        outer_scope = self._labels, self._is_in_function
        self._labels, self._is_in_function = dict(self._labels), True
        parts = []
        for generator in node.generators:
            parts += [self._hash_node(generator.iter), self._hash_target(generator.target, ast.For)]
            parts += sorted(map(self._hash_node, generator.ifs))
        parts += [self._hash_node(getattr(node, name)) for name in node._fields if name != "generators"]
        self._labels, self._is_in_function = outer_scope
        return self._add_expression(type(node), *parts)

    def _add_expression(self, *parts: object) -> int:
        self._current.expression_digests.append(digest := hash(parts))
        return digest


def _list_operands(node: ast.expr, operator_type: type) -> list[ast.expr]:
    """Return `a`, `b` and `c` for `a + b + c`, however it is parenthesized."""
    if isinstance(node, ast.BinOp) and type(node.op) is operator_type:
        return [*_list_operands(node.left, operator_type), *_list_operands(node.right, operator_type)]
    return [node]


def _is_variable_target(target: ast.expr) -> bool:
    if isinstance(target, ast.Tuple | ast.List):
        return all(map(_is_variable_target, target.elts))
    return isinstance(target, ast.Name)


def _select_reachable(nodes: Iterable[Any]) -> Iterator[Any]:
    """Omit statements that do nothing or never run."""
    for node in nodes:
        match node:
            case ast.If(test, body, orelse) if (truth := _evaluate_constant(test)) is not None:
                yield from _select_reachable(body if truth else orelse)
            case ast.While(test) if _evaluate_constant(test) is False:
                pass
            case ast.Assign([ast.Name(target)], ast.Name(source)) if target == source:
                pass
            case ast.Expr(ast.Constant() | ast.Name()) | ast.AnnAssign(value=None):
                pass
            case _ if not isinstance(node, IGNORED_STATEMENTS):
                yield node
        if isinstance(node, JUMPS):
            return


def _evaluate_constant(test: ast.expr) -> bool | None:
    """Return None unless `test` is a constant, or a comparison of two numbers."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Compare(ast.Constant(int() | float() as left), [op], [ast.Constant(int() | float() as right)]):
            return COMPARISONS[type(op)](left, right) if type(op) in COMPARISONS else None
    return None


def _find_live_names(statements: list[NormalStatement]) -> set[str]:
    """Return the names that a statement with an effect depends on, through assignments and enclosing headers."""
    writers: dict[str, list[int]] = {}
    entries: list[tuple[NormalStatement, int | None]] = [(statement, None) for statement in statements]
    for index, (statement, _) in enumerate(entries):
        for name in statement.written_names:
            writers.setdefault(name, []).append(index)
        entries += [(child, index) for body in statement.bodies for child in body]
    pending = [index for index, (statement, _) in enumerate(entries) if statement.has_effect]
    visited, names = set[int](), set[str]()
    while pending:
        if (index := pending.pop()) not in visited:
            visited.add(index)
            statement, parent = entries[index]
            pending += [] if parent is None else [parent]
            for name in statement.read_names:
                names.add(name)
                pending += writers.pop(name, ())
    return names


def _select_live(statements: list[NormalStatement], live_names: set[str]) -> list[NormalStatement]:
    for statement in statements:
        statement.bodies = [_select_live(body, live_names) for body in statement.bodies]
    return [s for s in statements if s.has_effect or any(s.bodies) or not live_names.isdisjoint(s.written_names)]
