"""The reader for otter's master notebooks. otter's own code separates the solution, the tests and the handout."""

import importlib.util
import re
from pathlib import Path

from autograder.assignment.notebook import NotebookAssignment, NotebookSource
from autograder.assignment.readers import common
from autograder.assignment.readers.common import CellJson
from autograder.assignment.readers.data_files import add_referenced_files
from autograder.errors import UsageError

RAW_QUESTION_MARKER = re.compile(r"#\s+begin\s+question", re.IGNORECASE)
FENCED_QUESTION_MARKER = re.compile(r"^\s*```otter\s*#\s+begin\s+question", re.IGNORECASE | re.MULTILINE)
VERSION_0_QUESTION_MARKER = re.compile(r"^```\s*BEGIN QUESTION\s*$", re.MULTILINE)


def accepts_path(path: Path) -> bool:
    return bool(common.find_notebooks(path, _begins_question))


def read_assignment(path: Path) -> NotebookAssignment:
    notebooks = common.find_notebooks(path, _begins_question)
    for file, notebook in notebooks.items():
        common.require_python(file, notebook)
        if any(VERSION_0_QUESTION_MARKER.search(cell["source"]) for cell in notebook["cells"]):
            raise UsageError(
                f"{file} is in the format of otter 3 and earlier, with `BEGIN QUESTION` in Markdown cells."
                " Convert it with `python -m otter.assign.v0.convert` of otter 4."
            )
    if importlib.util.find_spec("otter") is None:
        raise UsageError(f"Reading {path} needs otter: install this package with its `otter` extra.")
    from autograder.assignment.readers.otter_master import read_master  # importing otter takes two seconds

    masters = [read_master(file, notebook) for file, notebook in notebooks.items()]
    source = NotebookSource(
        common.get_assignment_name(path),
        "otter",
        common.qualify_duplicate_ids(notebook for master in masters for notebook in master.notebooks),
        public_files=tuple(file for master in masters for file in master.public_files),
        test_files=tuple(file for master in masters for file in master.test_files),
        student_files=tuple(file for master in masters for file in master.student_files),
        generated_files={file: text for master in masters for file, text in master.generated_files.items()},
        requirements=tuple(requirement for master in masters for requirement in master.requirements),
    )
    directory = common.get_directory(path)
    return common.create_assignment(directory, add_referenced_files(directory, source))


def _begins_question(cell: CellJson) -> bool:
    source = cell["source"]
    if cell.get("cell_type") == "raw":
        return bool(RAW_QUESTION_MARKER.match(source))
    return bool(FENCED_QUESTION_MARKER.search(source) or VERSION_0_QUESTION_MARKER.search(source))
