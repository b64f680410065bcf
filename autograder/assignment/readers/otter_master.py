"""One master notebook, read with otter's code. This is the only reader module that imports otter."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import nbformat
from msgspec import structs
from otter.assign.assignment import Assignment as OtterConfig
from otter.assign.blocks import BlockType, extract_all_fenced_otter_cells, get_cell_config, is_block_boundary_cell
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.solutions import ANSWER_CELL_TAG, SOLUTION_CELL_TAG
from otter.assign.tests_manager import AssignmentTestsManager
from otter.test_files import TestFile

from autograder.assignment.notebook import (
    CellQuestion,
    CellTest,
    ManualQuestion,
    NotebookSource,
    SourceCell,
    SourceNotebook,
    TestStyle,
)
from autograder.assignment.readers import common
from autograder.assignment.readers.common import CellJson, NotebookJson
from autograder.assignment.readers.data_files import list_files
from autograder.errors import UsageError

# Temporary keys of cell metadata, by which cells are followed through otter's transformations.
QUESTION_KEY, INDEX_KEY = "autograder_question", "autograder_index"
SCORE_NEUTRAL_PLUGINS = ("otter.plugins.builtin.RateLimiting", "otter.plugins.builtin.GmailNotifications")


def read_master(path: Path, notebook: NotebookJson) -> NotebookSource:
    path = path.resolve()
    try:
        # Paths in the configuration are relative to the notebook. nbformat warns of what it repairs.
        with chdir(path.parent), warnings.catch_warnings(action="ignore"):
            return _Master(path, notebook).create_source()
    except UsageError:
        raise
    except Exception as error:  # otter reports a malformed notebook with many exception types
        raise UsageError(f"{path}: otter cannot read it: {type(error).__name__}: {error}") from None


class _Master:
    def __init__(self, path: Path, notebook: NotebookJson) -> None:
        self.path = path
        self.config = OtterConfig()
        self.config.master, self.config.lang = path, "python"
        self.tests_manager = AssignmentTestsManager(self.config)
        master = nbformat.from_dict(notebook)
        original_ids = {cell.get("id") for cell in master.cells}
        master.cells = extract_all_fenced_otter_cells(master.cells)
        self.question_configs = _tag_question_cells(master.cells)
        self.container = NotebookTransformer(self.config, self.tests_manager).transform_notebook(master)
        for cases in self.tests_manager._tests_by_question.values() if self.config.tests.ok_format else ():
            for case in cases:
                case.body = _repair_prompts(case.body)
        self.solution_cells: list[CellJson] = self.container.transformed_nb.cells
        for index, cell in enumerate(self.solution_cells):
            cell["metadata"][INDEX_KEY] = index
            if "id" in cell and cell["id"] not in original_ids:  # otter's random ids would defeat the result cache
                cell["id"] = f"otter-{index}"
        self.grading_config = self.config.get_otter_config() if self.config.generate else {}

    def create_source(self) -> NotebookSource:
        self._refuse_unsupported_options()
        handout, test_files = self._create_handout()
        handout_sources = {cell["metadata"].pop(INDEX_KEY): cell["source"] for cell in handout["cells"]}
        for cell in handout["cells"]:
            cell["metadata"].pop(QUESTION_KEY, None)
        tested_names = [name for name in self.question_configs if self._has_tests(name)]
        questions = self._scale_points([self._create_question(name) for name in tested_names])
        check_calls = {f'grader.check("{name}")' for name in tested_names}
        seed = self.config.seed
        notebook = SourceNotebook(
            self.path.name,
            tuple(
                _create_cell(cell, handout_sources.get(index), check_calls)
                for index, cell in enumerate(self.solution_cells)
            ),
            tuple(questions),
            tuple(self._create_manual_questions()),
            common.serialize_handout(handout),
            seed=seed.autograder_value if seed and seed.variable else self.grading_config.get("seed"),
            seed_variable=(seed and seed.variable) or self.grading_config.get("seed_variable") or "",
        )
        return NotebookSource(
            self.path.stem,
            "otter",
            (notebook,),
            public_files=self._list_files("files", self.config.files),
            test_files=self._list_files("autograder_files", self.config.autograder_files),
            student_files=self._list_files("student_files", self.config.student_files),
            generated_files=test_files,
            requirements=self._read_requirements(),
        )

    def _refuse_unsupported_options(self) -> None:
        if self.grading_config.get("score_threshold") is not None:
            raise UsageError(f"{self.path}: otter's `score_threshold` is not supported. Apply it in the gradebook.")
        for plugin in [*self.config.plugins, *self.grading_config.get("plugins", [])]:
            name = next(iter(plugin)) if isinstance(plugin, dict) else plugin
            if name not in SCORE_NEUTRAL_PLUGINS:
                raise UsageError(f"{self.path}: the otter plugin {name} may change scores, and is not supported.")

    def _create_handout(self) -> tuple[NotebookJson, dict[str, str]]:
        """Return the notebook that otter would hand out, and its test files by path."""
        with tempfile.TemporaryDirectory() as directory:
            self.container.write_tests(directory, include_hidden=False, force_files=False)
            test_files = {f"tests/{file.name}": file.read_text() for file in sorted(Path(directory).iterdir())}
            handout_path = Path(directory) / "handout.ipynb"
            self.container.write_transformed_nb(handout_path, sanitize=True)
            handout = common.read_notebook_json(handout_path)
        for cell in handout["cells"]:
            if "id" in cell:  # nbformat gives a random id to a cell that has none
                index = cell["metadata"][INDEX_KEY]
                cell["id"] = self.solution_cells[index].get("id", f"otter-{index}")
        return handout, test_files

    def _has_tests(self, name: str) -> bool:
        return bool(self.tests_manager._tests_by_question.get(name))

    def _get_cell_indexes(self, name: str) -> list[int]:
        return [index for index, cell in enumerate(self.solution_cells) if cell["metadata"].get(QUESTION_KEY) == name]

    def _create_question(self, name: str) -> CellQuestion:
        info = self.tests_manager._create_test_file_info(name)
        style: TestStyle = "doctest" if self.config.tests.ok_format else "function"
        tests = tuple(
            CellTest(
                f"{name} - {number}",
                style,
                case.body,
                "" if case.hidden else case.body,
                float(case.points),
                str(case.success_message or ""),
                str(case.failure_message or ""),
            )
            for number, case in enumerate(TestFile.resolve_test_file_points(info["points"], info["test_cases"]), 1)
        )
        return CellQuestion(str(name), self._find_check_index(name), tests, bool(info["all_or_nothing"]))

    def _find_check_index(self, name: str) -> int:
        """Return the index of the question's check cell, or of the cell to which otter attached its tests."""
        indexes = (
            index
            for index, cell in enumerate(self.solution_cells)
            if cell["source"] == f'grader.check("{name}")' or name in cell["metadata"].get("otter", {}).get("tests", ())
        )
        own_indexes = self._get_cell_indexes(name)
        # otter attaches only one question to a cell, and tests any others that have no cells at the end.
        default = own_indexes[-1] if own_indexes else len(self.solution_cells) - 1
        return next((index for index in indexes if index >= max(own_indexes, default=0)), default)

    def _scale_points(self, questions: list[CellQuestion]) -> list[CellQuestion]:
        total = sum(test.points for question in questions for test in question.tests)
        if not total or self.grading_config.get("points_possible") is None:
            return questions
        factor = self.grading_config["points_possible"] / total
        return [
            structs.replace(q, tests=tuple(structs.replace(test, points=test.points * factor) for test in q.tests))
            for q in questions
        ]

    def _create_manual_questions(self) -> Iterator[ManualQuestion]:
        for name, config in self.question_configs.items():
            if not config.get("manual"):
                continue
            indexes = self._get_cell_indexes(name)
            prompt_cells = [self.solution_cells[index] for index in indexes]
            prompt = "\n\n".join(
                cell["source"].replace("<!-- BEGIN QUESTION -->", "").replace("<!-- END QUESTION -->", "").strip()
                for cell in prompt_cells
                if cell["cell_type"] == "markdown" and not _is_answer(cell)
            )
            cell_indexes = tuple(range(indexes[0], indexes[-1] + 1)) if indexes else ()
            if self._has_tests(name):  # otter gives the question's points to its tests
                yield ManualQuestion(f"{name}_manual", prompt, 0, cell_indexes)
            else:
                yield ManualQuestion(str(name), prompt, float(config.get("points") or 0), cell_indexes)

    def _list_files(self, setting: str, patterns: list[str]) -> tuple[str, ...]:
        origin = f"{self.path}: `{setting}`"
        return tuple(file for pattern in patterns for file in list_files(self.path.parent, pattern, origin))

    def _read_requirements(self) -> tuple[str, ...]:
        requirements = self.config.requirements or "requirements.txt"
        if isinstance(requirements, str):
            path = self.path.parent / requirements
            requirements = path.read_text(encoding="utf-8-sig").splitlines() if path.is_file() else []
        lines = (str(line).partition(" #")[0].strip() for line in requirements)
        return tuple(line for line in lines if line and not line.startswith("#"))


def _tag_question_cells(cells: list[Any]) -> dict[str, dict[str, Any]]:
    """Record in each cell's metadata which question it is in, and return each question's configuration."""
    configs: dict[str, dict[str, Any]] = {}
    name = None
    for cell in cells:
        if is_block_boundary_cell(cell, BlockType.QUESTION):
            config = get_cell_config(cell)
            name = config["name"]
            if name in configs:
                raise ValueError(f"two questions have the name {name!r}")
            configs[name] = config
        elif is_block_boundary_cell(cell, BlockType.QUESTION, end=True):
            name = None
        elif name is not None:
            cell["metadata"][QUESTION_KEY] = name
    return configs


def _repair_prompts(doctest: str) -> str:
    """otter wrongly starts a new example after a decorator, such as `@given`, and at `except (A, B):`."""
    lines = doctest.split("\n")
    for index, line in enumerate(lines[1:], 1):
        if line.startswith(">>> ") and (
            lines[index - 1].startswith((">>> @", "... @")) or line.startswith((">>> except ", ">>> except*"))
        ):
            lines[index] = f"... {line.removeprefix('>>> ')}"
    return "\n".join(lines)


def _is_answer(cell: CellJson) -> bool:
    return not {ANSWER_CELL_TAG, SOLUTION_CELL_TAG}.isdisjoint(cell["metadata"].get("tags", ()))


def _create_cell(cell: CellJson, handout: str | None, check_calls: set[str]) -> SourceCell:
    has_solution = _is_answer(cell) or (cell["source"] != handout and "SOLUTION" in cell["source"])
    role: Any = "answer" if has_solution else "test" if cell["source"] in check_calls else "given"
    is_ignored = "otter_ignore" in cell["metadata"].get("tags", ())
    return SourceCell(cell["cell_type"], role, None if is_ignored else cell["source"], handout, cell.get("id", ""))
