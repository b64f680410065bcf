"""One module or notebook as a list of steps, and which of those steps grading needs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.errors import SubmissionRejected
from autograder.results import Listing
from autograder.submission.cells import Cell
from autograder.submission.formats import MODULE, find_format
from autograder.submission.statements import MAX_STATEMENTS, Statement, split_statements

MAX_CODE_CHARACTERS = 500_000
OUTPUT_HISTORY_NAME = re.compile(r"_{1,3}|_\d+|_oh|Out")
DYNAMIC_LOOKUP_NAMES = {"globals", "locals", "vars", "eval", "exec"}


class Step(NamedTuple):
    label: str  # "cell 7" or "polyfit.py"
    statement: Statement
    cell_index: int = 0  # for a step of a file that `%run` runs, that of the cell with the magic


@dataclass(frozen=True)
class Program:
    path: str
    cells: tuple[Cell, ...]  # of every type, in execution order
    is_notebook: bool = False
    python_version: str = ""  # of the student's kernel, if the file records it
    question_names: frozenset[str] = frozenset()  # only these names have stubs
    files: dict[str, bytes] = field(default_factory=dict)  # the contents of its working directory
    scripts: dict[str, tuple[Listing, ...]] = field(default_factory=dict)  # by the name that it gives to `%run`
    package_directory: str = ""  # among `files`, if it is a module of a package
    handout_sources: frozenset[str] = frozenset()  # the text of the handout's statements and cells
    ungraded: tuple["Program", ...] = ()  # the student's other files, which may hold written answers
    fixed_steps: tuple[Step, ...] | None = None  # replaces the steps that its cells give

    def get_label(self, cell: Cell) -> str:
        """Return the name of `cell` in messages and tracebacks."""
        return f"cell {cell.index + 1}" if self.is_notebook else PurePosixPath(self.path).name

    @cached_property
    def code_cells(self) -> tuple[Cell, ...]:
        return tuple(cell for cell in self.cells if cell.cell_type == "code" and cell.source)

    @cached_property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(
            Listing(self.get_label(cell), cell.source, is_handout=cell.source in self.handout_sources)
            for cell in self.code_cells
        )

    @cached_property
    def text_cells(self) -> tuple[Cell, ...]:
        """A notebook's Markdown and raw cells, and its code cells that hold only comments."""
        cells = self.cells if self.is_notebook else ()
        return tuple(cell for cell in cells if cell.cell_type != "code" or _is_all_comment(cell.source))

    @property
    def code_size(self) -> int:
        return sum(len(cell.source) for cell in self.code_cells)

    @property
    def has_star_import(self) -> bool:
        return any(step.statement.is_star_import for step in self.steps)

    @cached_property
    def steps(self) -> list[Step]:
        """The top-level statements in execution order. Raises SubmissionRejected if there are too many."""
        if self.fixed_steps is not None:
            return list(self.fixed_steps)
        steps = list(islice(self._split_cells(), MAX_STATEMENTS + 1))
        if len(steps) > MAX_STATEMENTS:
            raise SubmissionRejected("too large", f"{self.path} has more than {MAX_STATEMENTS:,} top-level statements.")
        return _demote_stubs(steps, self.question_names)

    def _split_cells(self) -> Iterator[Step]:
        future_flags = 0
        for cell in self.code_cells:
            for statement in split_statements(cell.source, is_cell=self.is_notebook, future_flags=future_flags):
                future_flags |= statement.future_flags
                if statement.script not in self.scripts:
                    yield Step(self.get_label(cell), statement, cell.index)
                for listing in self.scripts.get(statement.script, ()):
                    yield from (
                        Step(listing.label, s, cell.index) for s in split_statements(listing.text, is_cell=True)
                    )

    @cached_property
    def execution_counts(self) -> dict[Step, int]:
        """The prompt number of each step whose value is a cell's output. Empty unless `_` or `Out` is read."""
        if not (self.is_notebook and _reads_output_history(self.steps)):
            return {}
        executed_cells = [cell for cell in self.code_cells if cell.source.strip()]
        counts = {cell.index: count for count, cell in enumerate(executed_cells, start=1)}
        last_steps = {step.cell_index: step for step in self.steps}
        return {step: counts.get(index, 0) for index, step in last_steps.items() if step.statement.is_displayed}

    def get_defined_names(self, *, stubs: bool) -> set[str]:
        return {name for step in self.steps if stubs or not step.statement.is_stub for name in step.statement.binds}

    def imports_name(self, name: str, module_name: str) -> bool:
        """Return whether an import statement that mentions `module_name` may bind `name`."""
        imports = (step.statement for step in self.steps if step.statement.is_import)
        return any(module_name in s.text and (name in s.binds or s.is_star_import) for s in imports)

    def find_required_steps(self, names: Iterable[str]) -> set[Step]:
        """Return the steps that may affect `names`: those that bind them, or use them if they are variables."""
        required_steps = set(self._steps_by_affected_name.get("*", ()))
        pending_names = list(names)
        seen_names = set(pending_names)
        for name in pending_names:
            for step in self._steps_by_affected_name.get(name, ()):
                required_steps.add(step)
                pending_names += step.statement.reads - seen_names
                seen_names |= step.statement.reads
        return required_steps

    def find_used_names(self, name: str, candidates: list[str]) -> list[str]:
        """Return the `candidates` that the definition of `name` may use. Through a helper module it may use any."""
        statements = [step.statement for step in self.find_required_steps([name])]
        read_names = {name for statement in statements for name in statement.reads}
        helpers = {part.removesuffix(".py") for path in self.files if path.endswith(".py") for part in path.split("/")}
        imports = [s.text for s in statements if "import " in s.text or s.is_star_import]
        if any(helper in text for helper in helpers for text in imports):
            return candidates
        return [candidate for candidate in candidates if candidate in read_names]

    def select_steps(self, names: Iterable[str]) -> list[Step]:
        """Return the student's own steps, and those of the handout that they or `names` depend on."""
        own_steps = {step for step in self.steps if step.statement.text not in self.handout_sources}
        read_names = {name for step in own_steps for name in step.statement.reads}
        if self.fixed_steps is not None or self.execution_counts or read_names & DYNAMIC_LOOKUP_NAMES:
            return self.steps
        selected_steps = own_steps | self.find_required_steps(read_names.union(names))
        return [step for step in self.steps if step in selected_steps]

    @cached_property
    def _steps_by_affected_name(self) -> dict[str, list[Step]]:
        """Star imports are listed under "*"."""
        variables = {name for step in self.steps if not step.statement.is_definition for name in step.statement.binds}
        steps_by_name: dict[str, list[Step]] = {}
        for step in self.steps:
            statement = step.statement
            for name in {"*"} if statement.is_star_import else statement.binds | (statement.touches & variables):
                steps_by_name.setdefault(name, []).append(step)
        return steps_by_name


def _demote_stubs(steps: list[Step], question_names: frozenset[str]) -> list[Step]:
    """Drop or move up each stub that would replace an answer."""
    for index, step in enumerate(steps):
        if step.statement.is_stub and not step.statement.binds & question_names:  # a helper that is empty on purpose
            steps[index] = step._replace(statement=replace(step.statement, is_stub=False))
    answered_names = {name for step in steps if not step.statement.is_stub for name in step.statement.binds}
    steps = [step for step in steps if not (step.statement.is_stub and step.statement.binds & answered_names)]
    if any(step.statement.is_star_import for step in steps):  # it may bind any answer
        steps.sort(key=lambda step: not (step.statement.is_stub and step.statement.text.startswith("def ")))
    return steps


def _reads_output_history(steps: list[Step]) -> bool:
    bound_names: set[str] = set()
    for step in steps:
        bound_names |= step.statement.binds
        if any(OUTPUT_HISTORY_NAME.fullmatch(name) for name in step.statement.reads - bound_names):
            return True
    return False


def read_program(path: str, content: bytes, question_names: Iterable[str] = ()) -> Program:
    """Read one file in any submission format. Raises SubmissionRejected."""
    if not content.strip():
        raise SubmissionRejected("empty", f"{path} is empty.")
    submission_format = find_format(path, content) or MODULE
    if len(content) > submission_format.max_bytes:
        limit = f"{submission_format.max_bytes // 1_000_000} MB"
        advice = " Clear its outputs and save it again." if submission_format.is_notebook else ""
        raise SubmissionRejected("too large", f"{path} is larger than {limit}.{advice}")
    document = submission_format.read_document(path, content)
    program = Program(
        path, document.cells, submission_format.is_notebook, document.python_version, frozenset(question_names)
    )
    if program.code_size > MAX_CODE_CHARACTERS:
        raise SubmissionRejected("too large", f"{path} has more than {MAX_CODE_CHARACTERS:,} characters of code.")
    return program


def _is_all_comment(code: str) -> bool:
    return {line.strip()[:1] for line in code.splitlines()} - {""} == {"#"}
