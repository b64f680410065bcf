"""The model of an assignment that is written as notebooks, independent of the tool that it was written for."""

import glob
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from autograder.assignment.directory import SECRET_COURSE_DIRECTORIES, SETTINGS_FILE, Assignment
from autograder.assignment.outline import Outline

SNAPSHOT_FILE = "notebook-assignment.json"
DEFINED_NAME = re.compile(r"^(?:(?:def|class) +([^\W_]\w*)|([^\W_]\w*) *=[^=])", re.MULTILINE)

# "cell": statements in the notebook's own globals, whose last value may be a partial score.
# "doctest": a doctest, in a copy of the globals.
# "function": one function, whose parameters are filled from the globals.
TestStyle = Literal["cell", "doctest", "function"]


class SourceCell(msgspec.Struct, frozen=True):
    cell_type: str
    role: Literal["given", "locked", "answer", "test"]  # a student's changes to a "locked" cell are discarded
    solution: str | None  # None if only the handout has the cell
    handout: str | None  # None if only the solution has the cell
    id: str = ""
    grade_id: str = ""


class CellTest(msgspec.Struct, frozen=True):
    name: str
    style: TestStyle
    code: str
    public_code: str  # the part of `code` that students see: all of it, some of it or none
    points: float
    success_message: str = ""
    failure_message: str = ""


class CellQuestion(msgspec.Struct, frozen=True):
    id: str
    cell_index: int  # the tests run at this cell if its role is "test", and otherwise after it
    tests: tuple[CellTest, ...]
    all_or_nothing: bool = False


class ManualQuestion(msgspec.Struct, frozen=True):
    id: str
    prompt: str
    points: float
    cell_indexes: tuple[int, ...]  # the cells that hold the answer


class AutotestTemplates(msgspec.Struct, frozen=True):
    """One kernel's section of nbgrader's `autotests.yml`. Every string is a Jinja template."""

    templates: dict[str, list[dict[str, str]]]
    dispatch: str
    normalize: str
    check: str
    setup: str = ""
    hash: str = ""
    success: str = ""


class SourceNotebook(msgspec.Struct, frozen=True):
    file_name: str
    cells: tuple[SourceCell, ...]
    questions: tuple[CellQuestion, ...]
    manual_questions: tuple[ManualQuestion, ...]
    handout_json: str
    seed: int | None = None  # applied before each cell: to `seed_variable`, or else to `random` and `np.random`
    seed_variable: str = ""
    autotest_templates: AutotestTemplates | None = None


class NotebookSource(msgspec.Struct, frozen=True):
    """What a reader produces. File paths are relative to the notebooks' directory."""

    name: str
    format_name: str
    notebooks: tuple[SourceNotebook, ...]
    public_files: tuple[str, ...] = ()  # in the handout and in the workers
    worker_files: tuple[str, ...] = ()  # in the workers, but not in the handout
    test_files: tuple[str, ...] = ()  # for the tests alone
    student_files: tuple[str, ...] = ()  # the instructor's versions of files that each student supplies
    generated_files: dict[str, str] = {}  # text files for the handout, by path
    requirements: tuple[str, ...] = ()


@dataclass(frozen=True)
class NotebookAssignment(Assignment):
    source: NotebookSource
    explicit_limits: frozenset[str]  # the limits that `assignment.toml` sets; the others scale with the solution

    @cached_property
    def outline(self) -> Outline:
        """The names that the answer cells define, by which a file is recognised as work on this assignment."""
        cells = (cell for notebook in self.source.notebooks for cell in notebook.cells)
        code = "\n".join(cell.solution or "" for cell in cells if (cell.role, cell.cell_type) == ("answer", "code"))
        names = dict.fromkeys(function or variable for function, variable in DEFINED_NAME.findall(code))
        return Outline(tuple(names), {}, {}, {}, frozenset(re.findall(r"^class +(\w+)", code, re.MULTILINE)))

    @property
    def file_stems(self) -> tuple[str, ...]:
        return tuple(Path(notebook.file_name).stem for notebook in self.source.notebooks)

    def read_files(self, paths: tuple[str, ...]) -> dict[str, bytes]:
        return {path: (self.public_directory / path).read_bytes() for path in paths}

    def read_data_files(self) -> dict[str, bytes]:
        return self.read_files(self.source.public_files + self.source.worker_files)

    def read_grading_files(self) -> dict[str, bytes]:
        """The parsed model stands for the notebooks, so that reopening these files needs no other tool."""
        source = self.source
        settings = (SETTINGS_FILE,) if (self.public_directory / SETTINGS_FILE).is_file() else ()
        files = self.read_data_files() | self.read_files(source.test_files + source.student_files + settings)
        files[SNAPSHOT_FILE] = msgspec.json.encode(source)
        return {f"assignments/{self.name}/{path}": content for path, content in files.items()}

    def read_solution_files(self) -> dict[str, bytes]:
        notebooks = {notebook.file_name: _serialize_solution(notebook) for notebook in self.source.notebooks}
        return notebooks | self.read_files(self.source.student_files)

    def list_secret_paths(self) -> list[Path]:
        """Not the whole directory, which may be a home directory or hold the virtual environment."""
        source, directory = self.source, self.public_directory
        names = (
            *SECRET_COURSE_DIRECTORIES,
            ".ipynb_checkpoints",
            SNAPSHOT_FILE,
            *source.test_files,
            *source.student_files,
        )
        copies = [path for stem in self.file_stems for path in directory.glob(f"{glob.escape(stem)}*")]
        return [*copies, *(directory / name for name in names)]

    def find_siblings(self) -> list[Assignment]:
        return []


def _serialize_solution(notebook: SourceNotebook) -> bytes:
    """Return the handout as a student with the right answers would save it."""
    cells = [
        {
            "cell_type": cell.cell_type,
            "id": cell.id,
            "metadata": {"nbgrader": {"grade_id": cell.grade_id}} if cell.grade_id else {},
            "source": (cell.solution if cell.role == "answer" else cell.handout) or "",
        }
        for cell in notebook.cells
    ]
    return msgspec.json.encode({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
