"""Finding an assignment by name or path, and choosing the reader for its source format."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from autograder.assignment.directory import BUILT_IN_COURSE, SETTINGS_FILE, Assignment, list_assignment_directories
from autograder.assignment.readers import nbgrader, otter, snapshot
from autograder.assignment.settings import suggest_name
from autograder.errors import UsageError


class Reader(NamedTuple):
    accepts: Callable[[Path], bool]
    read: Callable[[Path], Assignment]


def _is_module_assignment(path: Path) -> bool:
    has_solution = (path.resolve().parent.parent / "reference" / path.resolve().name).is_dir()
    return (path / SETTINGS_FILE).is_file() and (
        has_solution or not (otter.accepts_path(path) or nbgrader.accepts_path(path))
    )


# The first reader that accepts a path reads it.
READERS = (
    Reader(snapshot.accepts_path, snapshot.read_assignment),
    Reader(_is_module_assignment, Assignment.from_directory),
    Reader(otter.accepts_path, otter.read_assignment),
    Reader(nbgrader.accepts_path, nbgrader.read_assignment),
)


def open_assignment(path: Path) -> Assignment:
    """Read the assignment at `path`, in any source format."""
    for reader in READERS:
        if reader.accepts(path):
            return reader.read(path)
    if path.suffix.lower() in (".rmd", ".qmd"):
        raise UsageError(f"{path} is an R Markdown or Quarto document. Only Python notebooks (.ipynb) can be graded.")
    raise UsageError(
        f"{path} is not an assignment. Give a directory with {SETTINGS_FILE}, an otter master notebook (not the"
        " notebook that `otter assign` writes), an nbgrader source notebook, or a directory of such notebooks."
    )


def find_assignment(name_or_path: str) -> Assignment:
    """Resolve a path, else a name in the current directory's course, else a name in the built-in course."""
    directories = {
        directory.name: directory
        for directory in [*list_assignment_directories(BUILT_IN_COURSE), *list_assignment_directories(Path.cwd())]
    }
    path = Path(name_or_path)
    # An unzipped handout or a directory of submissions may have the assignment's name.
    if name_or_path in directories and ((path / "autograder").is_dir() or not (path / SETTINGS_FILE).is_file()):
        return open_assignment(directories[name_or_path])
    if path.exists():
        return open_assignment(path)
    raise UsageError(f"There is no assignment `{name_or_path}`. {suggest_name(name_or_path, sorted(directories))}")
