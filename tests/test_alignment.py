"""Matching a student's cells to the handout's."""

import pytest

from autograder.assignment.notebook import SourceCell
from autograder.submission.alignment import align_cells
from autograder.submission.cells import Cell

STUB = "# YOUR CODE HERE"
SOURCE = [
    SourceCell("markdown", "given", "Add up the prices.", "Add up the prices."),
    SourceCell("code", "answer", "total = sum(prices)", STUB, grade_id="first"),
    SourceCell("code", "test", "assert total > 0\nassert total == 6", "assert total > 0", grade_id="first_test"),
    SourceCell("markdown", "given", "Now the weights.", "Now the weights."),
    SourceCell("code", "answer", "total = sum(weights)", STUB, grade_id="second"),
    SourceCell("code", "test", "assert total > 0\nassert total == 9", "assert total > 0", grade_id="second_test"),
]
ANSWERS = {1: "total = 0\nfor p in prices:\n    total += p", 4: "total = sum(w for w in weights)"}


def create_cells(indexes, *, has_metadata):
    """Each item of `indexes` is the index of a source cell, or the text of an added code cell."""
    cells = []
    for position, index in enumerate(indexes):
        if isinstance(index, str):
            cells.append(Cell(position, "code", index))
        else:
            source = SOURCE[index]
            metadata = {"nbgrader": {"grade_id": source.grade_id}} if has_metadata else {}
            cells.append(Cell(position, source.cell_type, ANSWERS.get(index, source.handout), metadata=metadata))
    return cells


@pytest.mark.parametrize("has_metadata", [True, False])
def test_added_cells_shift_the_positions(has_metadata):
    cells = create_cells(["import math", 0, 1, "print(total)", 2, 3, "x = 1", 4, 5], has_metadata=has_metadata)
    assert align_cells(SOURCE, cells).positions == {0: 1, 1: 2, 2: 4, 3: 5, 4: 7, 5: 8}


def test_the_last_of_adjacent_copies_is_the_match():
    alignment = align_cells(SOURCE, create_cells([0, 1, 2, 1, 2, 3, 4, 5], has_metadata=True))
    assert (alignment.positions[2], alignment.copies[2]) == (4, [2, 4])


def test_a_deleted_test_cell_ends_where_the_next_question_begins():
    alignment = align_cells(SOURCE, create_cells([0, 1, "total += 0", 3, 4], has_metadata=False))
    assert alignment.find_position(2) is None
    assert (alignment.find_next_position(2), alignment.find_next_position(5)) == (3, 5)


def test_moved_cells_are_found():
    alignment = align_cells(SOURCE, create_cells([3, 4, 5, 0, 1, 2], has_metadata=True))
    assert [alignment.find_position(index) for index in (2, 5)] == [5, 2]


def test_malformed_metadata_is_ignored():
    cells = [Cell(0, "code", "x = 1", metadata={"nbgrader": [1]}), Cell(1, "markdown", "Now the weights.")]
    assert align_cells(SOURCE, cells).positions == {3: 1}
