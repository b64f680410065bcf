"""The reader for what `NotebookAssignment.read_grading_files` stores."""

from pathlib import Path

import msgspec

from autograder.assignment.notebook import SNAPSHOT_FILE, NotebookAssignment, NotebookSource
from autograder.assignment.readers.common import create_assignment


def accepts_path(path: Path) -> bool:
    return (path / SNAPSHOT_FILE).is_file()


def read_assignment(path: Path) -> NotebookAssignment:
    return create_assignment(path, msgspec.json.decode((path / SNAPSHOT_FILE).read_bytes(), type=NotebookSource))
