"""Deciding which of the files beside a source notebook belong to the assignment, and who may see each.

The directory may also hold submissions, grades and other copies of the solution, so a file is included only if the
assignment lists it or refers to it.
"""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from autograder.assignment.directory import SETTINGS_FILE
from autograder.assignment.notebook import NotebookSource
from autograder.assignment.readers.common import read_optional_settings
from autograder.errors import UsageError

STRING_LITERAL = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")  # a lookahead, so that no quote is mispaired
MARKDOWN_REFERENCE = re.compile(r"\]\(([^)\s]+)|`([^`\n]+\.\w+)`|src=([^\s\"'>]+)")
IMPORTED_MODULE = re.compile(
    r"^[ \t>.]*(?:from +(\w+)|import +([\w., ]+)|%(?:run|load)(?: +-\w+)* +(\S+))", re.MULTILINE
)
PATH_WORD = re.compile(r"path|dir|folder|glob|walk", re.IGNORECASE)
GRADING_ZIP = re.compile(r".*(-gradescope|-otter|autograder.*)\.zip")
FORMAT_FIELD = re.compile(r"\{[^{}]*\}|%\d*[sdi]")
SOLUTION_MARKER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|# ?SOLUTION\b")
TEXT_NOTEBOOK_SUFFIXES = {".ipynb", ".py", ".md", ".rmd", ".qmd", ".myst", ".html", ".tex", ".txt"}
OUTPUT_DIRECTORY_MARKERS = (".autograder", "class.sqlite")


def list_files(directory: Path, pattern: str, setting: str) -> list[str]:
    """Return the files that `pattern` names below `directory`. `setting` names its origin in an error."""
    is_inside = pattern.strip("./") and not Path(pattern).is_absolute() and ".." not in Path(pattern).parts
    if not is_inside:
        raise UsageError(f"{setting} names {pattern}, which is not below {directory}.")
    matches = [directory / pattern] if (directory / pattern).exists() else sorted(directory.glob(pattern))
    if not matches:
        raise UsageError(f"{setting} names {pattern}, which is not in {directory}.")
    return [file.relative_to(directory).as_posix() for match in matches for file in _walk_files(match)]


def list_all_files(directory: Path) -> list[str]:
    return [file.relative_to(directory).as_posix() for file in _walk_files(directory) if not _is_private(file)]


def add_referenced_files(directory: Path, source: NotebookSource) -> NotebookSource:
    """Add the files of the `data` setting, and those to which the notebooks refer, to those that `source` lists."""
    cells = [cell for notebook in source.notebooks for cell in notebook.cells]
    tests = [test for notebook in source.notebooks for question in notebook.questions for test in question.tests]
    handout_texts = [*(cell.handout or "" for cell in cells), *(test.public_code for test in tests)]
    solution_texts = [cell.solution or "" for cell in cells if cell.cell_type == "code" and cell.role != "test"]
    patterns = read_optional_settings(directory).data
    listed = {path for pattern in patterns for path in list_files(directory, pattern, f"{SETTINGS_FILE}: `data`")}
    excluded = {*source.student_files, *(notebook.file_name for notebook in source.notebooks)}
    in_handout, in_solution = _find_referenced(directory, handout_texts), _find_referenced(directory, solution_texts)
    handout_text = "\n".join(handout_texts)
    in_handout |= {path for path in in_solution if "." in path and path in handout_text}  # named in plain prose
    public = ({*source.public_files, *listed} | (in_handout - {*source.test_files})) - excluded
    for_workers = (in_solution | in_handout) - public - excluded
    in_tests = _find_referenced(directory, [test.code for test in tests])
    for_tests = {*source.test_files, *in_tests} - for_workers - public - excluded
    return structs.replace(
        source,
        public_files=tuple(sorted(public)),
        worker_files=tuple(sorted(for_workers)),
        test_files=tuple(sorted(for_tests)),
    )


def _find_referenced(directory: Path, texts: Iterable[str]) -> set[str]:
    """Return the files to which `texts` refer, directly or through the modules among those files."""
    entries = {entry.name: entry for entry in directory.iterdir()}
    files: set[Path] = set()
    pending = list(texts)
    for text in pending:
        references = set(_extract_references(text))
        for name in [
            name for name, entry in entries.items() if any(_matches_pattern(entry, *pair) for pair in references)
        ]:
            added = [file for file in _walk_files(entries.pop(name)) if not _is_private(file)]
            files.update(added)
            pending += [file.read_text(encoding="utf-8", errors="replace") for file in added if file.suffix == ".py"]
    return {file.relative_to(directory).as_posix() for file in files}


def _extract_references(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the first component of everything in `text` that may be a relative path, and whether it may be a directory.

    A bare word such as `df["dist"]` names a directory only on a line that evidently handles paths.
    """
    for line in text.split("\n"):
        links = ("".join(groups) for groups in MARKDOWN_REFERENCE.findall(line))
        for path in (*STRING_LITERAL.findall(line), *links):
            first_component, slash, _ = path.removeprefix("./").partition("/")
            yield FORMAT_FIELD.sub("*", first_component), bool(slash or PATH_WORD.search(line))
    for groups in IMPORTED_MODULE.findall(text):
        for module in "".join(groups).split(","):
            name = re.split(r"[. ]", module.strip())[0]
            yield from ((name, True), (f"{name}.py", False))


def _matches_pattern(entry: Path, pattern: str, may_be_directory: bool) -> bool:
    # Without a literal prefix, a pattern such as `*.csv` would also match a gradebook.
    if entry.name != pattern and not (pattern.find("*") > 1 and fnmatchcase(entry.name, pattern)):
        return False
    # A directory with notebooks holds submissions, or what `otter assign` has written.
    return entry.is_file() or (may_be_directory and not any(file.suffix == ".ipynb" for file in _walk_files(entry)))


def _walk_files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not any((path / marker).exists() for marker in OUTPUT_DIRECTORY_MARKERS):
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "__pycache__")):
                yield from _walk_files(child)


def _is_private(file: Path) -> bool:
    """Whether `file` configures grading, or is a copy of a source notebook, such as jupytext's paired file."""
    if file.name in (SETTINGS_FILE, "autotests.yml", "nbgrader_config.py") or GRADING_ZIP.fullmatch(file.name):
        return True
    return file.suffix.lower() in TEXT_NOTEBOOK_SUFFIXES and bool(SOLUTION_MARKER.search(file.read_bytes()))
