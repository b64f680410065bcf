"""Disguising a program as a student who copies it might. This shares no code with the detector."""

import ast
import random
from itertools import count

MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
WORDS = ("value", "item", "position", "data", "current", "answer", "temp", "entry")
COMMENTS = ("# check each case", "# my own approach", "# edge case", "# TODO: tidy up")
DEAD_CODE = (
    "{name} = {number}",
    "{name} = len(str({parameter})) + {number}",
    "{name} = []\nfor step in range({number}):\n    {name}.append(step)",
    "if False:\n    print({parameter}, {number})",
    # The detector does not recognize these two as dead.
    "if len(str({parameter})) < -{number}:\n    raise ValueError({number})",
    "str({parameter}).count('{number}')",
)


def disguise_program(source: str, rng: random.Random) -> str:
    """Rename variables, swap operands, reorder statements, and add dead code and comments."""
    module = ast.parse(source)
    _rename_variables(module, rng)
    for node in ast.walk(module):
        _swap_operands(node)
    for function in [node for node in module.body if isinstance(node, ast.FunctionDef)]:
        _reorder_assignments(function.body)
        parameter = function.args.args[0].arg if function.args.args else "0"
        for template in rng.sample(DEAD_CODE, 2):
            code = template.format(name=f"spare_{rng.randrange(999)}", number=rng.randrange(2, 99), parameter=parameter)
            index = rng.randrange(len(function.body))
            function.body[index:index] = ast.parse(code).body
    module.body += ast.parse(f"def format_{rng.choice(WORDS)}(text):\n    return text * {rng.randrange(2, 99)}").body
    module.body.sort(key=lambda node: rng.random() if isinstance(node, ast.FunctionDef) else -1)
    lines = ast.unparse(module).split("\n")
    return "\n".join(f"{line}  {rng.choice(COMMENTS)}" if line.endswith(":") else line for line in lines) + "\n"


def _rename_variables(module: ast.Module, rng: random.Random) -> None:
    nodes, numbers = list(ast.walk(module)), count()
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    new_names = {name: f"{rng.choice(WORDS)}{next(numbers)}" for name in dict.fromkeys(names)}
    for node in nodes:
        if isinstance(node, ast.arg):
            node.arg = new_names[node.arg]
        elif isinstance(node, ast.Name):
            node.id = new_names.get(node.id, node.id)


def _swap_operands(node: ast.AST) -> None:
    match node:
        case ast.Compare(left, [op], [right]) if type(op) in MIRRORED:
            node.left, node.ops, node.comparators = right, [MIRRORED[type(op)]()], [left]
        case ast.BinOp(left, ast.Add() | ast.Mult(), ast.Constant(int()) as right):
            node.left, node.right = right, left


def _reorder_assignments(body: list[ast.stmt]) -> None:
    """Swap neighboring assignments that share no variable."""

    def list_names(node: ast.stmt) -> set[str]:
        return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}

    for index in range(len(body) - 1):
        first, second = body[index : index + 2]
        if type(first) is type(second) is ast.Assign and list_names(first).isdisjoint(list_names(second)):
            body[index : index + 2] = second, first
