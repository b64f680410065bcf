"""A program as fragments, each with the features by which it is compared with other programs."""

import ast
import re
import warnings
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, groupby

from autograder.analysis.normalization import DEFINITIONS, NormalStatement, normalize_statement
from autograder.assignment.directory import Assignment
from autograder.assignment.notebook import NotebookAssignment
from autograder.results import Listing
from autograder.submission.program import read_program
from autograder.submission.statements import parse_blocks

MAX_COMBINED_STATEMENTS = 8  # in a short body, two common statements may be rare together


@dataclass(frozen=True, slots=True)
class Fragment:
    """A top-level definition, or a run of other top-level statements. Arrays keep a large class's memory low."""

    first_line: int
    last_line: int
    features: array[int]  # distinct digests of its expressions, its statements and their nesting
    line_numbers: array[int]
    line_digests: array[int]  # of the statement on each of `line_numbers`


type Fragments = list[tuple[int, Fragment]]  # each with the index of its listing


class FeatureExtractor:
    def __init__(self, handout_sources: Sequence[str]) -> None:
        self._split_fragments = lru_cache(maxsize=512)(split_fragments)  # notebooks share most of their cells
        # Starter code that is dead in the handout may be live in an answer.
        fragments = [
            fragment
            for source in handout_sources
            for keeps_dead_code in (False, True)
            for fragment in split_fragments(source, keeps_dead_code=keeps_dead_code)
        ]
        self.handout_features = frozenset(feature for fragment in fragments for feature in fragment.features)

    def extract_fragments(self, code: Sequence[Listing]) -> Fragments:
        """Omit the fragments that have nothing but the handout's code."""
        return [
            (index, fragment)
            for index, listing in enumerate(code)
            if not listing.is_handout
            for fragment in self._split_fragments(listing.text)
            if not self.handout_features.issuperset(fragment.features)
        ]


def read_handout_sources(assignment: Assignment) -> list[str]:
    """Return the code that every student was given."""
    if isinstance(assignment, NotebookAssignment):
        cells = [cell for notebook in assignment.source.notebooks for cell in notebook.cells]
        return [cell.handout for cell in cells if cell.cell_type == "code" and cell.handout]
    paths = [path for path in (assignment.stub_module_path, assignment.stub_notebook_path) if path.is_file()]
    return [cell.source for path in paths for cell in read_program(path.name, path.read_bytes()).code_cells]


def split_fragments(source: str, *, keeps_dead_code: bool = False) -> list[Fragment]:
    """A top-level statement that does not parse is in no fragment."""
    with warnings.catch_warnings(action="ignore"):
        nodes = [node for block in parse_blocks(re.sub(r"\r\n?", "\n", source), True) for node in block.nodes]
    fragments = []
    for _, run in groupby(nodes, lambda node: node if isinstance(node, DEFINITIONS) else None):
        with suppress(RecursionError):
            fragments.append(_build_fragment([*run], keeps_dead_code))
    return [fragment for fragment in fragments if fragment.features]


def _build_fragment(nodes: list[ast.stmt], keeps_dead_code: bool) -> Fragment:
    statements = [each for node in nodes for each in normalize_statement(node, keeps_dead_code=keeps_dead_code)]
    features: set[int] = set()
    for statement in statements:
        _collect_features(statement, features)
    lines = {
        number: statement.digest
        for statement in _walk_statements(statements)
        for number in range(statement.first_line, statement.last_line + 1)
    }
    return Fragment(
        nodes[0].lineno,
        nodes[-1].end_lineno or nodes[-1].lineno,
        array("q", features),
        array("l", lines),
        array("q", lines.values()),
    )


def _collect_features(statement: NormalStatement, features: set[int]) -> int:
    """Add the features of `statement` and of its bodies. Return a digest of it all, whatever each body's order."""
    features.update([statement.digest, *statement.expression_digests])
    body_digests = []
    for index, body in enumerate(statement.bodies):
        digests = [(_collect_features(child, features), child) for child in body]
        features.update(hash((statement.digest, index, child.digest)) for child in body)
        body_digests.append(tuple(sorted(digest for digest, child in digests if not child.is_diagnostic)))
        if len(body) <= MAX_COMBINED_STATEMENTS:
            features.update(map(hash, combinations(body_digests[-1], 2)))
    digest = hash((statement.digest, *body_digests)) if body_digests else statement.digest
    features.add(digest)
    return digest


def _walk_statements(statements: Sequence[NormalStatement]) -> Iterator[NormalStatement]:
    for statement in statements:
        yield statement
        for body in statement.bodies:
            yield from _walk_statements(body)
