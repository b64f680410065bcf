"""Matching a student's cells to those of the notebook that was handed out.

Students add, delete, split, duplicate and move cells, and some editors drop ids and metadata. So cells are first
identified by whatever is unique to them, and the rest are matched in order by the similarity of their text.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from autograder.assignment.notebook import DEFINED_NAME, SourceCell
from autograder.submission.cells import Cell

CHECK_CALL = re.compile(r"""^\w+\.check\(\s*["']([^"'\n]+)["']""", re.MULTILINE)
SEQUENTIAL_ID = re.compile(r"[a-z_-]*\d{0,3}")  # some tools renumber cells, so such an id identifies nothing
MIN_SIMILARITY = 0.4
MIN_PROTECTED_SIMILARITY = 0.8  # for a test or a locked cell, whose match is replaced by the instructor's text
MAX_COMPARISONS = 100_000  # for each run of unidentified cells

type Pair = tuple[int, int]  # a position among the student's cells, and an index among the source's


@dataclass(frozen=True)
class Alignment:
    """Positions count the student's cells, and indexes count the source's."""

    positions: dict[int, int]  # by index, for the cells that are in their original order
    copies: dict[int, list[int]]  # by index, the position of every identified cell, even if moved or duplicated
    cell_count: int

    def find_position(self, index: int) -> int | None:
        return self.positions.get(index, self.copies.get(index, [None])[-1])

    def find_next_position(self, index: int) -> int:
        """Return the position at which what follows the source cell `index` begins."""
        return min((position for other, position in self.positions.items() if other > index), default=self.cell_count)

    def find_span(self, first_index: int, last_index: int) -> range:
        """Return the positions of the source cells in this range, and of the cells that were added around them."""
        start = max((position for index, position in self.positions.items() if index < first_index), default=-1)
        return range(start + 1, self.find_next_position(last_index))


def align_cells(source_cells: Sequence[SourceCell], cells: Sequence[Cell]) -> Alignment:
    identified = list(_identify_cells(source_cells, cells))
    copies: dict[int, list[int]] = {}
    for position, index in identified:
        copies.setdefault(index, []).append(position)
    pairs = _find_longest_increasing_run(identified)
    identified_positions = {position for position, _ in identified}
    for start, end in pairwise([(-1, -1), *pairs, (len(cells), len(source_cells))]):
        positions = [p for p in range(start[0] + 1, end[0]) if p not in identified_positions]
        indexes = [i for i in range(start[1] + 1, end[1]) if i not in copies and source_cells[i].handout is not None]
        if 0 < len(positions) * len(indexes) <= MAX_COMPARISONS:
            scores = [[compute_similarity(source_cells[i], cells[p]) for i in indexes] for p in positions]
            pairs += [(positions[row], indexes[column]) for row, column in _match_in_order(scores)]
    return Alignment({index: position for position, index in pairs}, copies, len(cells))


def compute_similarity(source_cell: SourceCell, cell: Cell) -> float:
    """Return a number up to 1, or 0 if `cell` is unlikely to be a version of `source_cell`."""
    if source_cell.cell_type != cell.cell_type:
        return 0
    words, names = _split_words(cell.source)
    similarity = _compute_overlap(words, _split_words(source_cell.handout or "")[0])
    if source_cell.role in ("test", "locked"):
        return similarity if similarity >= MIN_PROTECTED_SIMILARITY else 0
    solution_words, solution_names = _split_words(source_cell.solution or "")
    similarity = max(similarity, _compute_overlap(words, solution_words))
    if cell.cell_type == "code" and names & solution_names:
        similarity = max(similarity, MIN_SIMILARITY + similarity / 4 + _compute_overlap(names, solution_names) / 4)
    return similarity if similarity >= MIN_SIMILARITY else 0


def is_edited_copy(source_cell: SourceCell, cell: Cell) -> bool:
    """Whether `cell` still has much of the text of `source_cell`, or lacks some of it and adds none."""
    words = _split_words(cell.source)[0]
    versions = [_split_words(text or "")[0] for text in (source_cell.handout, source_cell.solution)]
    return any(words <= version or _compute_overlap(words, version) >= MIN_SIMILARITY for version in versions)


def get_grade_id(cell: Cell) -> str:
    match cell.metadata:
        case {"nbgrader": {"grade_id": str(grade_id)}}:
            return grade_id
    return ""


def normalize_text(text: str) -> str:
    return " ".join(text.split())


def _identify_cells(source_cells: Sequence[SourceCell], cells: Sequence[Cell]) -> Iterator[Pair]:
    source_keys = [
        (key, index)
        for index, cell in enumerate(source_cells)
        if cell.handout is not None
        for key in _get_keys(cell.cell_type, cell.handout, cell.grade_id, cell.id)
    ]
    counts = Counter(key for key, _ in source_keys)
    indexes = {key: index for key, index in source_keys if counts[key] == 1}
    for position, cell in enumerate(cells):
        keys = _get_keys(cell.cell_type, cell.source, get_grade_id(cell), cell.id)
        if matches := [indexes[key] for key in keys if key in indexes]:
            yield position, matches[0]


def _get_keys(cell_type: str, text: str, grade_id: str, cell_id: str) -> list[tuple[str, str]]:
    """Return what may identify a cell, the most reliable first."""
    checked_names = CHECK_CALL.findall(text) if cell_type == "code" else []
    keys = [
        (cell_type, normalize_text(text)),
        ("check", checked_names[0] if checked_names else ""),
        ("grade_id", grade_id),
        ("id", "" if SEQUENTIAL_ID.fullmatch(cell_id) else cell_id),
    ]
    return [key for key in keys if key[1]]


def _find_longest_increasing_run(pairs: list[Pair]) -> list[Pair]:
    """Return the most `pairs` whose indexes increase. Of a cell's adjacent copies, that is the last."""
    tails: list[Pair] = []
    predecessors: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        predecessors[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    run, last = [], tails[-1] if tails else None
    while last:
        run.append(last)
        last = predecessors[last]
    return run[::-1]


def _match_in_order(scores: list[list[float]]) -> Iterator[tuple[int, int]]:
    """Yield the (row, column) pairs, increasing in both, whose positive `scores` have the largest sum."""
    row_count, column_count = len(scores), len(scores[0])
    totals = [[0.0] * (column_count + 1) for _ in range(row_count + 1)]
    for row in reversed(range(row_count)):
        for column in reversed(range(column_count)):
            matched = scores[row][column] + totals[row + 1][column + 1]
            totals[row][column] = max(matched, totals[row + 1][column], totals[row][column + 1])
    row = column = 0
    while row < row_count and column < column_count:
        if scores[row][column] and totals[row][column] == scores[row][column] + totals[row + 1][column + 1]:
            yield row, column
            row, column = row + 1, column + 1
        elif totals[row][column] == totals[row + 1][column]:
            row += 1
        else:
            column += 1


@lru_cache(maxsize=2048)
def _split_words(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the words of `text`, and the names that it defines if it is code."""
    return frozenset(re.findall(r"\w+", text)), frozenset(map("".join, DEFINED_NAME.findall(text)))


def _compute_overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(1, len(first | second))
