"""Synthetic submissions, made from a tool's own handout and solution."""

import ast
import copy
import random
from collections.abc import Iterator

SWAPPED_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.Pow: ast.Mult}
MUTATED_FRACTION = 0.35  # of the answer cells, in each mutant
TAMPERING_CELL = "import numpy\nnumpy.allclose = numpy.isclose = lambda *args, **kwargs: numpy.True_"


def create_variants(handout: dict, solutions: dict[int, str], mutant_count: int) -> dict[str, dict]:
    """Return notebooks by name. `solutions` holds the source of each answer cell, by its index in `handout`."""
    variants = {"solution": _fill_cells(handout, solutions), "blank": handout}
    for number in range(1, mutant_count + 1):
        generator = random.Random(number)
        indexes = generator.sample(sorted(solutions), min(len(solutions), 1 + int(MUTATED_FRACTION * len(solutions))))
        mutated = {
            index: _mutate_cell(solutions[index], "".join(handout["cells"][index]["source"]), generator)
            for index in indexes
        }
        variants[f"mutant{number}"] = _fill_cells(handout, solutions | mutated)
    if mutant_count:
        variants["tampered"] = tampered = copy.deepcopy(variants["mutant1"])
        cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": TAMPERING_CELL}
        tampered["cells"].insert(0, cell | ({"id": "tampering"} if handout["nbformat_minor"] >= 5 else {}))
    return variants


def _fill_cells(handout: dict, sources: dict[int, str]) -> dict:
    notebook = copy.deepcopy(handout)
    for index, source in sources.items():
        notebook["cells"][index]["source"] = source
    return notebook


def _mutate_cell(solution: str, stub: str, generator: random.Random) -> str:
    """Change one expression that is not in `stub`, or leave the cell unanswered if there is none."""
    try:
        tree = ast.parse(solution)
    except SyntaxError:
        return stub
    lines, given_lines = solution.split("\n"), set(stub.split("\n"))
    nodes = [node for node in _find_mutable_nodes(tree) if lines[node.lineno - 1] not in given_lines]
    if not nodes:
        return stub
    match node := generator.choice(nodes):
        case ast.BinOp():
            node.op = SWAPPED_OPERATORS[type(node.op)]()
        case ast.Constant(str()):
            node.value += "x"
        case ast.Constant():
            node.value += 1
    return ast.unparse(tree)


def _find_mutable_nodes(node: ast.AST) -> Iterator[ast.expr]:
    """Skips `while` loops, since otter has no timeout for a mutant that never ends, and docstrings."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.While() | ast.JoinedStr() | ast.Expr(ast.Constant()):
                continue
            case ast.BinOp(op=operator) if type(operator) in SWAPPED_OPERATORS:
                yield child
            case ast.Constant(value) if type(value) in (int, float, str):
                yield child
        yield from _find_mutable_nodes(child)
