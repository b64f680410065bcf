"""Selects the files of an assignment that `build` ships.

Staff also keep submissions, rosters and grades in an assignment's directory, so public files are shipped only if the
assignment refers to them.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.assignment.directory import SETTINGS_FILE, Assignment
from autograder.assignment.notebook import NotebookAssignment
from autograder.errors import UsageError

OUTPUT_MARKERS = ("class.sqlite", ".autograder")
BUILT_ZIPS = ("*-handout.zip", "*-gradescope.zip", "*-otter.zip")
# Markdown's inline and reference links, and HTML attributes.
LINK_TARGET = re.compile(r"""\]\(<([^>\n]+)>|\]\(([^)\s#]+)|\]: +(\S+)|(?:src|href)=["']([^"'#\n]+)""")
IMPORTED_NAME = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)


def select_public_files(assignment: Assignment) -> list[Path]:
    """Return the files for students: settings, README, modules, `data`, and the files that those refer to."""
    directory = assignment.public_directory
    declared = {directory / name for name in (SETTINGS_FILE, "README.md", *assignment.read_data_files())}
    # `data` can name what the listing skips: a dotfile, or a link to a directory.
    existing = {*_list_files(directory), *filter(Path.is_file, declared)}
    candidates = [path for path in existing if not _is_generated(path, directory)]
    declared |= {assignment.stub_notebook_path, *directory.glob("*.py")}
    references = _References(assignment)
    selected: set[Path] = set()
    # A selected module can refer to further files.
    while added := [path for path in candidates if path not in selected and (path in declared or path in references)]:
        selected.update(added)
        references.scan_modules(path for path in added if path.suffix == ".py")
    _check_no_grades(assignment)
    _check_no_answers(assignment, selected - {assignment.stub_module_path, assignment.stub_notebook_path})
    return sorted(selected)


def read_staff_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the files that grading reads, by their path in the course, without grades or submissions."""
    if isinstance(assignment, NotebookAssignment):  # whose reader has selected its files
        return assignment.read_grading_files()
    public, reference = assignment.public_directory, assignment.reference_directory
    course = public.parent.parent
    files = {path.relative_to(course).as_posix(): path.read_bytes() for path in select_public_files(assignment)}
    for name, content in assignment.read_grading_files().items():
        path = course / name
        if not path.is_relative_to(public) and not (path.is_relative_to(reference) and _is_generated(path, reference)):
            files[name] = content
    return files


def list_omitted_paths(assignment: Assignment) -> list[str]:
    """Return the public files that are not shipped. A directory stands for its contents if none of them is."""
    if isinstance(assignment, NotebookAssignment):  # whose directory is not its own
        return []
    directory, selected = assignment.public_directory, set(select_public_files(assignment))
    used_directories = {parent for path in selected for parent in path.parents}
    omitted = set()
    for path in set(_list_files(directory)) - selected:
        top = next(part for part in [*reversed(path.parents), path] if part not in used_directories)
        omitted.add(top.relative_to(directory).as_posix() + ("/" if top.is_dir() else ""))
    return sorted(omitted)


class _References:
    """The public paths that the assignment's code imports or names, and that its text links to."""

    def __init__(self, assignment: Assignment) -> None:
        self._directory = assignment.public_directory
        documents = [assignment.reference_directory / "lesson.md", self._directory / "README.md"]
        texts = [path.read_text(encoding="utf-8-sig", errors="replace") for path in documents if path.is_file()]
        texts += [assignment.settings.rules, *(written.prompt for written in assignment.settings.written.values())]
        text = "\n".join(texts)
        self._files = {PurePosixPath(unquote("".join(groups))) for groups in LINK_TARGET.findall(text)}
        self._packages = set(IMPORTED_NAME.findall(text))
        self._directories: set[str] = set()
        self.scan_modules(assignment.reference_directory.glob("*.py"))

    def __contains__(self, path: Path) -> bool:
        relative = PurePosixPath(path.relative_to(self._directory).as_posix())
        top = relative.parts[0]
        is_package_data = top in self._packages and (self._directory / top / "__init__.py").is_file()
        is_module = top in self._packages and relative.suffix == ".py"
        return relative in self._files or top in self._directories or is_module or is_package_data

    def scan_modules(self, paths: Iterable[Path]) -> None:
        for path in paths:
            try:
                nodes = list(ast.walk(ast.parse(path.read_bytes())))
            except SyntaxError:  # a module for students to debug
                continue
            self._packages.update(name.partition(".")[0] for name in _list_imports(nodes))
            strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
            self._files.update(map(PurePosixPath, strings))
            # A bare word is taken for a directory only in a module that builds paths from its own location.
            if any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes):
                self._directories.update(string.partition("/")[0] for string in strings)


def _list_imports(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _list_files(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = [name for name in subdirectories if not name.startswith((".", "__pycache__"))]
        yield from (parent / name for name in names if not name.startswith(".") and (parent / name).is_file())


def _is_output_directory(directory: Path) -> bool:
    has_exports = (directory / "grades.csv").exists() and (directory / "report.html").exists()
    return has_exports or any((directory / name).exists() for name in OUTPUT_MARKERS)


def _is_generated(path: Path, root: Path) -> bool:
    """Whether `build` wrote `path`, or `grade` wrote a directory between `root` and `path`."""
    parents = path.relative_to(root).parents[:-1]
    return any(map(path.match, BUILT_ZIPS)) or any(_is_output_directory(root / parent) for parent in parents)


def _check_no_grades(assignment: Assignment) -> None:
    for directory in (assignment.public_directory, assignment.reference_directory):
        if _is_output_directory(directory):
            raise UsageError(
                f"{directory} is also an output directory of `grade`, so its grades could be shipped."
                " Move grades.csv and the other output to a directory of their own."
            )


def _check_no_answers(assignment: Assignment, paths: set[Path]) -> None:
    """Reject a copy of the solution, of a known answer or of a submission."""
    names = "|".join(assignment.outline.names) or "(?!)"
    answer = re.compile(rf'(?m)(?:^|^ *")(?:(?:def|class) (?:{names})\b|@(?:mistake|alternative)\()'.encode())
    solution, data_files = assignment.solution_path.read_bytes(), assignment.read_data_files()
    for path in sorted(paths):
        name, content = path.relative_to(assignment.public_directory).as_posix(), path.read_bytes()
        is_exempt = name in data_files or re.fullmatch(r"test_\w+\.py|\w+_test\.py|conftest\.py", name)
        if (content.strip() and content in (solution, *assignment.read_answer_files().values())) or (
            not is_exempt and answer.search(content)
        ):
            raise UsageError(f"{path} seems to hold answers, and students would get it. Move it.")
