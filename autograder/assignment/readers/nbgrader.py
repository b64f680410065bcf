"""The reader for nbgrader's source notebooks. It does not need nbgrader."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec

from autograder.assignment.notebook import (
    AutotestTemplates,
    CellQuestion,
    CellTest,
    ManualQuestion,
    NotebookAssignment,
    NotebookSource,
    SourceCell,
    SourceNotebook,
)
from autograder.assignment.outline import parse_file
from autograder.assignment.readers import common
from autograder.assignment.readers.common import CellJson, NotebookJson
from autograder.assignment.readers.data_files import add_referenced_files, list_all_files
from autograder.errors import UsageError

AUTOTEST_DIRECTIVE = re.compile(r"^[ \t]*#(?P<prefix>.*?)AUTOTEST(?P<expressions>.*)$", re.MULTILINE)
COURSE_DEPTH = 3  # the course's configuration is in COURSE, for notebooks in COURSE/source/ASSIGNMENT


@dataclass(frozen=True)
class CourseConfig:
    """The options of `nbgrader_config.py` that change the format, in nbgrader's spelling."""

    begin_solution_delimeter: str = "BEGIN SOLUTION"
    end_solution_delimeter: str = "END SOLUTION"
    begin_test_delimeter: str = "BEGIN HIDDEN TESTS"
    end_test_delimeter: str = "END HIDDEN TESTS"
    begin_mark_scheme_delimeter: str = "BEGIN MARK SCHEME"
    end_mark_scheme_delimeter: str = "END MARK SCHEME"
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"


def accepts_path(path: Path) -> bool:
    return bool(common.find_notebooks(path, _is_graded))


def read_assignment(path: Path) -> NotebookAssignment:
    directory = common.get_directory(path)
    config = _read_course_config(directory)
    notebooks = common.qualify_duplicate_ids(
        _read_notebook(file, notebook, config) for file, notebook in common.find_notebooks(path, _is_graded).items()
    )
    # nbgrader hands out the whole of COURSE/source/ASSIGNMENT. Any other directory may hold unrelated files.
    files = list_all_files(directory) if directory.parent.name == "source" else []
    graded_names = {file.name for file in common.find_notebooks(directory, _is_graded)} if files else set()
    public_files = tuple(file for file in files if file not in graded_names)
    source = NotebookSource(common.get_assignment_name(path), "nbgrader", notebooks, public_files)
    return common.create_assignment(directory, add_referenced_files(directory, source))


def _get_metadata(cell: CellJson) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader") or {}


def _is_graded(cell: CellJson) -> bool:
    return bool(_get_metadata(cell).get("grade") or _get_metadata(cell).get("task"))


def _find_course_file(directory: Path, name: str) -> Path | None:
    candidates = (parent / name for parent in [directory, *directory.parents][:COURSE_DEPTH])
    return next((path for path in candidates if path.is_file()), None)


def _read_course_config(directory: Path) -> CourseConfig:
    """Read the literal assignments of `nbgrader_config.py`, without running it."""
    path = _find_course_file(directory, "nbgrader_config.py")
    names, options = {field.name for field in fields(CourseConfig)}, {}
    for statement in parse_file(path).body if path else []:
        match statement:
            case ast.Assign(targets=[ast.Attribute(attr=name)], value=node) if name in names:
                with suppress(ValueError, KeyError):
                    value = ast.literal_eval(node)
                    options[name] = value["python"] if isinstance(value, dict) else value
    return CourseConfig(**options)


def _read_notebook(path: Path, notebook: NotebookJson, config: CourseConfig) -> SourceNotebook:
    common.require_python(path, notebook)
    _validate_grade_ids(path, notebook)
    cells = []
    for index, cell in enumerate(notebook["cells"]):
        try:
            cells.append(_read_cell(cell, config))
        except ValueError as error:
            raise UsageError(f"{path}, cell {index + 1}: {error}") from None
    _require_solutions(path, cells, config)
    points = {index: _get_points(path, cell) for index, cell in enumerate(notebook["cells"]) if _is_graded(cell)}
    questions = tuple(
        _create_question(cells[index], index, value) for index, value in points.items() if cells[index].role == "test"
    )
    manual_questions = tuple(
        _create_manual_question(cells, index, value) for index, value in points.items() if cells[index].role != "test"
    )
    has_autotests = any(AUTOTEST_DIRECTIVE.search(question.tests[0].code) for question in questions)
    return SourceNotebook(
        path.name,
        tuple(cells),
        questions,
        manual_questions,
        _create_handout(notebook, cells),
        autotest_templates=_read_autotest_templates(path, notebook) if has_autotests else None,
    )


def _validate_grade_ids(path: Path, notebook: NotebookJson) -> None:
    counts = Counter(_get_metadata(cell).get("grade_id") for cell in notebook["cells"] if _is_graded(cell))
    for grade_id, count in counts.items():
        if not grade_id:
            raise UsageError(f"{path}: a graded cell has no `grade_id`.")
        if count > 1:
            raise UsageError(f"{path}: {count} graded cells have the `grade_id` {grade_id!r}.")


def _require_solutions(path: Path, cells: list[SourceCell], config: CourseConfig) -> None:
    answers = [cell.solution or "" for cell in cells if (cell.role, cell.cell_type) == ("answer", "code")]
    stub_lines = [line.strip() for line in config.code_stub.split("\n")]
    if answers and all(
        config.begin_solution_delimeter not in answer and all(line in answer for line in stub_lines)
        for answer in answers
    ):
        raise UsageError(f"{path} has no solutions: it is a released notebook. Use the one in nbgrader's `source`.")


def _get_points(path: Path, cell: CellJson) -> float:
    metadata = _get_metadata(cell)
    with suppress(TypeError, ValueError):
        if 0 <= (points := float(metadata.get("points") or 0)) < float("inf"):  # old schemas store a string
            return points
    raise UsageError(f"{path}: `points` of {metadata['grade_id']} must be 0 or more, not {metadata['points']!r}.")


def _read_cell(cell: CellJson, config: CourseConfig) -> SourceCell:
    metadata, source, is_code = _get_metadata(cell), cell["source"], cell["cell_type"] == "code"
    stub = config.code_stub if is_code else config.text_stub
    handout = _replace_regions(source, config.begin_solution_delimeter, config.end_solution_delimeter, stub)
    role: Any = "locked" if metadata.get("locked") else "given"
    if metadata.get("solution"):
        role, handout = "answer", stub if handout == source else handout
    elif metadata.get("grade") and is_code:
        role = "test"
    elif handout != source:
        role = "answer"
    handout = _replace_regions(handout, config.begin_test_delimeter, config.end_test_delimeter)
    handout = _replace_regions(handout, config.begin_mark_scheme_delimeter, config.end_mark_scheme_delimeter)
    return SourceCell(cell["cell_type"], role, source, handout, cell.get("id", ""), metadata.get("grade_id") or "")


def _replace_regions(source: str, begin: str, end: str, stub: str = "") -> str:
    """Replace each region from a line that contains `begin` to a line that contains `end` with `stub`."""
    lines, is_inside = [], False
    for line in source.split("\n"):
        if begin in line:
            if is_inside:
                raise ValueError(f"`{begin}` occurs twice with no `{end}` between.")
            is_inside, indentation = True, line.removesuffix(line.lstrip())
            lines += [indentation + stub_line for stub_line in stub.splitlines()]
        elif end in line:
            is_inside = False
        elif not is_inside:
            lines.append(line)
    if is_inside:
        raise ValueError(f"`{begin}` has no `{end}`.")
    return "\n".join(lines)


def _create_question(cell: SourceCell, index: int, points: float) -> CellQuestion:
    test = CellTest(cell.grade_id, "cell", cell.solution or "", cell.handout or "", points)
    return CellQuestion(cell.grade_id, index, (test,))


def _create_manual_question(cells: list[SourceCell], index: int, points: float) -> ManualQuestion:
    cell = cells[index]
    if cell.role == "answer":
        return ManualQuestion(cell.grade_id, next(_find_prompts(cells[:index]), ""), points, (index,))
    # A task has no answer cell: its answer is whatever the student puts below it.
    end = next((i for i in range(index + 1, len(cells)) if cells[i].grade_id), len(cells))
    return ManualQuestion(cell.grade_id, cell.handout or "", points, tuple(range(index, end)))


def _find_prompts(cells: list[SourceCell]) -> Iterator[str]:
    return (
        cell.handout for cell in cells[::-1] if cell.cell_type == "markdown" and cell.role != "answer" and cell.handout
    )


def _create_handout(notebook: NotebookJson, cells: list[SourceCell]) -> str:
    handout = copy.deepcopy(notebook)
    for cell_json, cell in zip(handout["cells"], cells, strict=True):
        cell_json["source"] = cell.handout
        _get_metadata(cell_json).pop("checksum", None)  # of the solution, which a short answer could be guessed from
        if cell.role != "given":
            cell_json["metadata"]["deletable"] = False
        if cell.role in ("locked", "test"):
            cell_json["metadata"]["editable"] = False
    return common.serialize_handout(handout)


def _read_autotest_templates(path: Path, notebook: NotebookJson) -> AutotestTemplates:
    templates_path = _find_course_file(path.resolve().parent, "autotests.yml")
    if templates_path is None:
        raise UsageError(f"{path} has AUTOTEST lines, but there is no autotests.yml beside it or in its course.")
    kernel_name = notebook["metadata"].get("kernelspec", {}).get("name")
    try:
        sections = msgspec.yaml.decode(templates_path.read_bytes(), type=dict[str, Any])
        return msgspec.convert(sections.get(kernel_name) or sections.get("python3"), AutotestTemplates)
    except msgspec.DecodeError as error:
        raise UsageError(f"{templates_path}: {error}") from None
