"""The part of a student's code that answers one question."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.results import Listing, QuestionResult, Result, SourceLocation

MAX_NAMES = 100  # followed from one question
_DEFINED_NAME = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Excerpt:
    label: str  # a `Listing.label`
    first_line: int
    text: str

    def contains(self, location: SourceLocation) -> bool:
        return location.label == self.label and 0 <= location.line_number - self.first_line <= self.text.count("\n")


@dataclass(frozen=True, slots=True)
class _Block:
    """A top-level statement, or a range of lines that is not valid Python."""

    first_line: int
    text: str
    defined_names: frozenset[str]
    used_names: frozenset[str]


def extract_answer_code(result: Result, question: QuestionResult) -> list[Excerpt]:
    """Return the question's cells, or else each definition of its name and of the student's helpers that it uses."""
    if question.cell_numbers:
        labels = {qualify_label(f"cell {number}", question) for number in question.cell_numbers}
        return [
            Excerpt(listing.label, 1, _normalize_text(listing)) for listing in result.code if listing.label in labels
        ]
    other_questions = {other.id for other in result.questions} - {question.id}
    blocks: dict[tuple[int, int], Excerpt] = {}
    names = [question.id]
    for name in names:
        for index, listing in enumerate(result.code):
            if name not in listing.text or (listing.is_handout and name != question.id):
                continue
            for block in _split_blocks(_normalize_text(listing)):
                if name in block.defined_names:
                    blocks[index, block.first_line] = Excerpt(listing.label, block.first_line, block.text)
                    names += sorted(block.used_names.difference(other_questions, names))[: MAX_NAMES - len(names)]
    return _merge_adjacent([blocks[key] for key in sorted(blocks)], result)


def extract_failing_code(result: Result, question: QuestionResult) -> list[Excerpt]:
    """Return `extract_answer_code`, followed by the statement that failed if that is elsewhere."""
    excerpts = extract_answer_code(result, question)
    location = question.first_failure.location if question.first_failure else None
    if location is None or any(excerpt.contains(location) for excerpt in excerpts):
        return excerpts
    candidates = (
        Excerpt(listing.label, block.first_line, block.text)
        for listing in result.code
        if listing.label == location.label
        for block in _split_blocks(_normalize_text(listing))
    )
    single_line = Excerpt(location.label, location.line_number, location.source_line)  # in a helper module
    failing = next((excerpt for excerpt in candidates if excerpt.contains(location)), single_line)
    return [*excerpts, failing] if failing.text else excerpts


def qualify_label(label: str, question: QuestionResult) -> str:
    """Return the `Listing.label` of a cell of the notebook that holds `question`."""
    return f"{label} of {PurePosixPath(question.file).name}" if question.file else label


def _merge_adjacent(excerpts: list[Excerpt], result: Result) -> list[Excerpt]:
    """Join the excerpts that only blank lines separate."""
    labels = {excerpt.label for excerpt in excerpts}
    lines = {listing.label: _normalize_text(listing).split("\n") for listing in result.code if listing.label in labels}
    merged = excerpts[:1]
    for previous, excerpt in pairwise(excerpts):
        gap = lines[excerpt.label][previous.first_line + previous.text.count("\n") : excerpt.first_line - 1]
        if excerpt.label == previous.label and not "".join(gap).strip():
            merged[-1] = replace(merged[-1], text="\n".join([merged[-1].text, *gap, excerpt.text]))
        else:
            merged.append(excerpt)
    return merged


def _normalize_text(listing: Listing) -> str:
    return listing.text.replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(maxsize=512)  # a module is split once for all its questions, and a handout cell once for the class
def _split_blocks(text: str) -> tuple[_Block, ...]:
    lines = text.split("\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return tuple(_split_invalid_code(text))
    blocks = []
    for statement in statements:
        first_line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        source = "\n".join(lines[first_line - 1 : statement.end_lineno])
        blocks.append(_Block(first_line, source, *_find_names(statement)))
    return tuple(blocks)


def _find_names(statement: ast.stmt) -> tuple[frozenset[str], frozenset[str]]:
    """Return the global names that `statement` defines, and those that it uses. Imports define none."""
    loaded, bound = set[str](), set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                loaded.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return frozenset([statement.name]), frozenset(loaded - bound)
    return frozenset(bound), frozenset(loaded)


def _split_invalid_code(text: str) -> Iterator[_Block]:
    """Split before each line that looks like a top-level definition."""
    starts = [match.start() for match in _DEFINED_NAME.finditer(text)]
    line_number = 1
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        source = text[start:end]
        match = _DEFINED_NAME.match(source)
        defined_names = frozenset([match[1] or match[2]] if match else [])
        yield _Block(line_number, source.rstrip(), defined_names, frozenset(re.findall(r"(\w+)\(", source)))
        line_number += source.count("\n")
