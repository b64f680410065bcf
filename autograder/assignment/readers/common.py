"""The steps that every notebook reader takes."""

import json
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from autograder.assignment.directory import SETTINGS_FILE
from autograder.assignment.notebook import NotebookAssignment, NotebookSource, SourceNotebook
from autograder.assignment.settings import Settings, Written, read_settings
from autograder.errors import UsageError

type NotebookJson = dict[str, Any]
type CellJson = dict[str, Any]

# Widget state holds the solution's outputs, and the other keys configure the instructor's own editor.
PRIVATE_NOTEBOOK_METADATA = ("widgets", "jupytext", "celltoolbar")
PRIVATE_CELL_METADATA = ("colab", "execution", "executionInfo", "ExecuteTime", "outputId")


def read_notebook_json(path: Path) -> NotebookJson:
    """Parse the notebook at `path`, with each cell's source as one string that has Unix line endings."""
    try:
        notebook: NotebookJson = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
            cell.setdefault("metadata", {})
        notebook.setdefault("metadata", {})
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is not a notebook of format 4: {type(error).__name__}: {error}") from None
    return notebook


def find_notebooks(path: Path, is_source_cell: Callable[[CellJson], bool]) -> dict[Path, NotebookJson]:
    """Read the notebook `path`, or those in the directory `path`, and keep each that has a matching cell."""
    paths = sorted(path.glob("[!.]*.ipynb", case_sensitive=False)) if path.is_dir() else [path]
    notebooks = {path: read_notebook_json(path) for path in paths if path.suffix.lower() == ".ipynb" and path.is_file()}
    return {path: notebook for path, notebook in notebooks.items() if any(map(is_source_cell, notebook["cells"]))}


def require_python(path: Path, notebook: NotebookJson) -> None:
    metadata = notebook["metadata"]
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    if language and not language.lower().startswith("python"):
        raise UsageError(f"{path} is a notebook in {language}. Only Python notebooks can be graded.")


def serialize_handout(notebook: NotebookJson) -> str:
    """Return the JSON of `notebook` without anything that running the solution left in it."""
    for key in PRIVATE_NOTEBOOK_METADATA:
        notebook["metadata"].pop(key, None)
    for cell in notebook["cells"]:
        for key in PRIVATE_CELL_METADATA:
            cell["metadata"].pop(key, None)
        if cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
        if "attachments" in cell:  # an image in a removed solution region stays attached to its cell
            cell["attachments"] = {name: data for name, data in cell["attachments"].items() if name in cell["source"]}
    return json.dumps(notebook, indent=1) + "\n"


def get_assignment_name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem


def get_directory(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve()


def qualify_duplicate_ids(notebooks: Iterable[SourceNotebook]) -> tuple[SourceNotebook, ...]:
    """Prefix each question id that occurs in several notebooks with its notebook's stem."""
    notebooks = tuple(notebooks)
    counts = Counter(question.id for notebook in notebooks for question in notebook.questions)
    counts.update(question.id for notebook in notebooks for question in notebook.manual_questions)

    def qualify_ids(notebook: SourceNotebook, questions: tuple[Any, ...]) -> tuple[Any, ...]:
        stem = Path(notebook.file_name).stem
        return tuple(structs.replace(q, id=f"{stem}.{q.id}") if counts[q.id] > 1 else q for q in questions)

    return tuple(
        structs.replace(
            notebook,
            questions=qualify_ids(notebook, notebook.questions),
            manual_questions=qualify_ids(notebook, notebook.manual_questions),
        )
        for notebook in notebooks
    )


def read_optional_settings(directory: Path) -> Settings:
    path = directory / SETTINGS_FILE
    return read_settings(path) if path.is_file() else Settings()


def create_assignment(directory: Path, source: NotebookSource) -> NotebookAssignment:
    """Combine `source` with the `assignment.toml` in `directory`, if there is one."""
    directory, settings = directory.resolve(), read_optional_settings(directory)
    manual_questions = [question for notebook in source.notebooks for question in notebook.manual_questions]
    if not manual_questions and not any(notebook.questions for notebook in source.notebooks):
        raise UsageError(f"`{source.name}` has no tests and no manually graded questions.")
    written = {question.id: Written(question.prompt, question.points) for question in manual_questions}
    settings = replace(settings, written=written | settings.written)
    settings_path = directory / SETTINGS_FILE
    table = tomllib.loads(settings_path.read_text(encoding="utf-8-sig")) if settings_path.is_file() else {}
    explicit_limits = frozenset(table.get("limits", ()))
    return NotebookAssignment(source.name, directory, directory, directory, settings, source, explicit_limits)
