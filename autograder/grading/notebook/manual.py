"""Extracting a student's answers to the manually graded questions."""

import re

from autograder.assignment.notebook import ManualQuestion
from autograder.submission.cells import Cell
from autograder.submission.saved_cells import extract_pasted_images
from autograder.submission.timeline import Timeline
from autograder.submission.written import MAX_ANSWER_CHARACTERS

PLACEHOLDER = re.compile(r"YOUR ANSWER HERE|_?Type your answer here, replacing this text\._?|<!-- \w+ QUESTION -->")


def find_manual_answer(question: ManualQuestion, timeline: Timeline) -> tuple[str, list[Cell]]:
    """Return the answer as Markdown, which is empty if the student changed nothing, and the cells that hold it."""
    if not question.cell_indexes:
        return "", []
    first_index, last_index = question.cell_indexes[0], question.cell_indexes[-1]
    positions = {*timeline.alignment.find_span(first_index, last_index)}
    positions.update(p for index in question.cell_indexes for p in timeline.alignment.copies.get(index, ()))
    texts = {position: _get_own_text(timeline, position) for position in sorted(positions)}
    answer = "\n\n".join(filter(None, texts.values())).encode(errors="replace").decode()
    return answer[:MAX_ANSWER_CHARACTERS], [timeline.cells[position] for position, text in texts.items() if text]


def _get_own_text(timeline: Timeline, position: int) -> str:
    cell, source_cell = timeline.cells[position], timeline.get_source_cell(position)
    handout = (source_cell and source_cell.handout) or ""
    if cell.source.split() == handout.split() or (source_cell and source_cell.role == "test"):
        return ""
    if cell.cell_type == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", cell.source))])
        return f"{fence}python\n{cell.source.strip()}\n{fence}"
    return PLACEHOLDER.sub("", extract_pasted_images(cell.source.removeprefix(handout))[0]).strip()
