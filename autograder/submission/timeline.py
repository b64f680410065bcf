"""A student's notebook as one ordered list of statements, with the point at which each question is tested."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from autograder.assignment.notebook import CellQuestion, SourceCell, SourceNotebook
from autograder.submission.alignment import Alignment, align_cells, get_grade_id, is_edited_copy
from autograder.submission.cells import Cell
from autograder.submission.program import Program, Step
from autograder.submission.statements import Statement, split_statements

SEED_CODE = "__import__('random').seed({0}); __import__('numpy').random.seed({0})"
STUB_TEXT = re.compile(r"\.\.\.|NotImplementedError")


class Point(NamedTuple):
    """A position in the order of execution."""

    position: int  # among the student's cells
    question_index: int = -1  # a cell's own statements come before the questions that are tested at it
    is_after_test: bool = False


class TimedStep(NamedTuple):
    point: Point
    step: Step
    is_own: bool = False  # the handout does not have it


class Timeline:
    def __init__(self, notebook: SourceNotebook, program: Program, alignment: Alignment | None = None) -> None:
        self.notebook, self.program = notebook, program
        self._steps_by_position = _group_steps(program)
        # A script has no cells, so each of its statements is matched as if it were one.
        self.cells = program.cells if program.is_notebook else _wrap_statements(program)
        self.alignment = alignment or align_cells(notebook.cells, self.cells)

    @cached_property
    def points(self) -> dict[str, Point]:
        """Where each question is tested, by its id."""
        return {
            question.id: Point(self._find_test_position(question), index)
            for index, question in enumerate(self.notebook.questions)
        }

    @cached_property
    def steps(self) -> list[TimedStep]:
        """The student's statements, without the tests, and with the instructor's text in locked cells."""
        steps: list[TimedStep] = []
        for position in range(len(self.cells)):
            cell_steps = self._get_cell_steps(position)
            if cell_steps and (self.program.is_notebook or not steps):
                steps += [TimedStep(Point(position), step) for step in self._seed_steps]
            steps += [TimedStep(Point(position), step, self._is_own(step)) for step in cell_steps]
        return list(self._remove_superseded_stubs(steps))

    def find_section(self, question_id: str) -> tuple[Point, Point]:
        """Return the points of the previous question and of this one, between which its answer lies."""
        end = self.points[question_id]
        return max((point for point in self.points.values() if point < end), default=Point(-1)), end

    def get_steps(self, start: Point, end: Point) -> list[TimedStep]:
        first, last = (bisect_left(self.steps, point, key=lambda timed: timed.point) for point in (start, end))
        return self.steps[first:last]

    def find_retry_points(self, question: CellQuestion, tested_names: frozenset[str]) -> set[Point]:
        """Return at most two later points at which the student may have corrected the answer to `question`.

        One is the last correction before the next answer cell, and the other the last of all.
        """
        point, names = self.points[question.id], self._add_function_globals(tested_names)
        corrections = [
            timed.point.position
            for timed in self.get_steps(point, Point(len(self.cells)))
            if timed.is_own and self._is_correction(timed, names)
        ]
        answer_positions = {position for position, cell in self._source_cells.items() if cell.role == "answer"}
        next_answer = min((p for p in answer_positions if p > point.position), default=len(self.cells))
        adjacent = [position for position in corrections if position < next_answer]
        in_added_cells = [position for position in corrections if position not in answer_positions]
        positions = adjacent[-1:] + (in_added_cells or corrections)[-1:]
        return {Point(position, point.question_index) for position in positions}

    def find_answer_cells(self, start: int, end: int) -> list[Cell]:
        """Return the cells in this range of positions that are answer cells or that the student wrote."""
        return [
            cell
            for position, cell in enumerate(self.cells[start:end], start)
            if cell.source.strip() and self._is_answer_cell(position)
        ]

    def get_source_cell(self, position: int) -> SourceCell | None:
        return self._source_cells.get(position)

    def is_test_cell(self, position: int) -> bool:
        return position in self._source_cells and self._source_cells[position].role == "test"

    def create_program(self, steps: Iterable[Step]) -> Program:
        return replace(self.program, fixed_steps=tuple(steps))

    def _is_answer_cell(self, position: int) -> bool:
        source_cell = self._source_cells.get(position)
        if source_cell is None or source_cell.role == "answer":
            return True
        return (
            source_cell.role == "given" and self.cells[position].source.split() != (source_cell.handout or "").split()
        )

    def _find_test_position(self, question: CellQuestion) -> int:
        index = question.cell_index
        position = self.alignment.find_position(index)
        if position is not None and self.notebook.cells[index].role == "test":
            return position
        return max(position or 0, self.alignment.find_next_position(index) - 1)

    @cached_property
    def _source_cells(self) -> dict[int, SourceCell]:
        """The source cell of which each of the student's cells is a version or a copy, by position."""
        pairs = [(index, position) for index, positions in self.alignment.copies.items() for position in positions]
        return {position: self.notebook.cells[index] for index, position in [*pairs, *self.alignment.positions.items()]}

    def _get_cell_steps(self, position: int) -> list[Step]:
        cell, source_cell = self.cells[position], self._source_cells.get(position)
        steps = self._steps_by_position.get(position, [])
        if source_cell is None or source_cell.cell_type != "code" or source_cell.role in ("given", "answer"):
            return steps
        # A copy of a protected cell keeps its metadata even if the student then writes something else in it.
        is_protected = bool(get_grade_id(cell)) and is_edited_copy(source_cell, cell)
        if source_cell.role == "test":
            return [] if is_protected else [step for step in steps if self._is_own(step) and not _is_test_step(step)]
        return create_steps(self.program.get_label(cell), source_cell.handout or "") if is_protected else steps

    @cached_property
    def _seed_steps(self) -> list[Step]:
        seed, variable = self.notebook.seed, self.notebook.seed_variable
        if seed is None:
            return []
        return create_steps("the seed", f"{variable} = {seed}" if variable else SEED_CODE.format(seed))

    @cached_property
    def _handout_texts(self) -> frozenset[str]:
        texts = (cell.handout for cell in self.notebook.cells if cell.cell_type == "code" and cell.handout)
        return frozenset(statement.text for text in texts for statement in split_statements(text, is_cell=True))

    def _is_own(self, step: Step) -> bool:
        return step.statement.text not in self._handout_texts

    def _remove_superseded_stubs(self, steps: list[TimedStep]) -> Iterator[TimedStep]:
        """An answer in a new cell above its stub is not undone by that stub."""
        points, section_index, answered = sorted(self.points.values()), 0, set[str]()
        for timed in steps:
            statement = timed.step.statement
            if section_index != (section_index := bisect_left(points, timed.point)):
                answered = set()
            if timed.is_own:
                answered |= statement.binds
            if timed.is_own or not (
                statement.binds & answered and STUB_TEXT.search(statement.text.rpartition("\n")[2])
            ):
                yield timed

    def _add_function_globals(self, names: frozenset[str]) -> set[str]:
        """Return `names` and, for each function or class among them, the globals that it uses."""
        pending = list(names)
        found = set(pending)
        for name in pending:
            added = self._definition_reads.get(name, set()) - found
            pending += added
            found |= added
        return found

    @cached_property
    def _definition_reads(self) -> dict[str, set[str]]:
        reads: dict[str, set[str]] = {}
        for statement in (timed.step.statement for timed in self.steps):
            for name in statement.binds if statement.is_definition else ():
                reads.setdefault(name, set()).update(statement.reads)
        return reads

    def _is_correction(self, timed: TimedStep, names: set[str]) -> bool:
        """A statement that changes one of `names` is not a correction where the solution too reuses that name."""
        changed_names = get_changed_names(timed.step.statement) & names
        source_cell = self._source_cells.get(timed.point.position)
        if not changed_names or source_cell is None or source_cell.cell_type != "code":
            return bool(changed_names)
        solution = split_statements(source_cell.solution or "", is_cell=True)
        return not any(get_changed_names(statement) & changed_names for statement in solution)


def create_steps(label: str, code: str, is_kept: Callable[[Statement], bool] = lambda _: True) -> list[Step]:
    return [Step(label, statement) for statement in split_statements(code, is_cell=True) if is_kept(statement)]


def get_changed_names(statement: Statement) -> frozenset[str]:
    """Return the names that `statement` binds, and those on which it sets an item or calls a method for its effect."""
    return statement.binds | (statement.touches & set(re.findall(r"^\s*(?:del )?(\w+)[.\[]", statement.text, re.M)))


def _is_test_step(step: Step) -> bool:
    return step.statement.text.startswith("assert")


def _group_steps(program: Program) -> dict[int, list[Step]]:
    if not program.is_notebook:
        return {position: [step] for position, step in enumerate(program.steps)}
    positions = {cell.index: position for position, cell in enumerate(program.cells)}
    groups: dict[int, list[Step]] = {}
    for step in program.steps:
        groups.setdefault(positions[step.cell_index], []).append(step)
    return groups


def _wrap_statements(program: Program) -> tuple[Cell, ...]:
    return tuple(Cell(position, "code", step.statement.text) for position, step in enumerate(program.steps))
