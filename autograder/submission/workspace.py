"""Lays out a program's working directory from the other files of its submission."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.errors import SubmissionRejected
from autograder.results import Listing
from autograder.submission.program import Program, read_program

NUMBERED_COPY = re.compile(r"(\w+)(?:-| ?\()(\d{1,4})\)?\.py")  # as Canvas or a browser renames `helpers.py`
RELATIVE_IMPORT = re.compile(r"^[ \t]*from +(\.+)", re.MULTILINE)
MAX_WORKSPACE_FILES = 200
MAX_SCRIPTS = 4


def attach_files(program: Program, files: dict[str, bytes], max_bytes: int, default_package: str) -> Program:
    """Return `program` with up to `max_bytes` of the submission's `files` as its working directory.

    That is the program's own directory or, for a module of a package, the directory that holds the package.
    A package whose files are at the root of the submission is named `default_package`.
    """
    directories = PurePosixPath(program.path).parent.parts
    depth = _get_package_depth(program, files, default_package)
    root_parts, package_parts = directories[: max(len(directories) - depth, 0)], directories[-depth:] if depth else ()
    root = "".join(f"{part}/" for part in root_parts)
    workspace = {path.removeprefix(root): content for path, content in files.items() if path.startswith(root)}
    scripts = dict(_read_scripts(program, workspace))
    if not depth:
        workspace.pop(program.path.removeprefix(root), None)
    workspace = _limit_files(workspace, max_bytes)
    if depth > len(directories):
        package_parts = (default_package, *package_parts)
        workspace |= {f"{default_package}/{path}": content for path, content in workspace.items()}
    package = "/".join(package_parts)
    return replace(program, files=_add_original_names(workspace), scripts=scripts, package_directory=package)


def _get_package_depth(program: Program, files: dict[str, bytes], default_package: str) -> int:
    """Return how many of the directories above `program` are packages: 0 if it runs as a top-level module."""
    path = PurePosixPath(program.path)
    source = "\n".join(cell.source for cell in program.code_cells)
    packages = [parent for parent in path.parents if str(parent / "__init__.py") in files]
    depth = max(map(len, RELATIVE_IMPORT.findall(source)), default=1 if path.name == "__init__.py" else 0)
    # Editors add `__init__.py` to directories of scripts, so it counts only if the program relies on it.
    names = "|".join(re.escape(package.name or default_package) for package in packages)
    if depth or (packages and re.search(rf"^[ \t]*(from|import) +({names})\b", source, re.MULTILINE)):
        depth = max(depth, 1)
        while depth < len(path.parents) and path.parents[depth] in packages:
            depth += 1
    return min(depth, len(path.parents))


def _limit_files(files: dict[str, bytes], max_bytes: int) -> dict[str, bytes]:
    """Keep modules first, then the smallest files. A path with a colon marks a file that intake left out."""
    paths = [path for path in files if not path.endswith(".ipynb") and ":" not in path]
    kept = {}
    for path in sorted(paths, key=lambda path: (not path.endswith(".py"), len(files[path]), path))[
        :MAX_WORKSPACE_FILES
    ]:
        if len(files[path]) < max_bytes:
            kept[path] = files[path]
            max_bytes -= len(files[path])
    return kept


def _add_original_names(files: dict[str, bytes]) -> dict[str, bytes]:
    """Add `helpers.py`, if it is absent, as a copy of the `helpers (N).py` with the highest N."""
    copies = sorted((int(match[2]), match[1], path) for path in files if (match := NUMBERED_COPY.fullmatch(path)))
    return {f"{stem}.py": files[path] for _, stem, path in copies} | files


def _read_scripts(program: Program, files: dict[str, bytes]) -> Iterator[tuple[str, tuple[Listing, ...]]]:
    """Yield the name and code of each file that `program` runs in its own namespace with `%run`."""
    for script in sorted({step.statement.script for step in program.steps} - {""})[:MAX_SCRIPTS]:
        for path in sorted({script, f"{script}.py"} & files.keys() - {PurePosixPath(program.path).name}):
            with suppress(SubmissionRejected):
                other = read_program(path, files[path])
                suffix = f" of {script}" if other.is_notebook else ""
                yield script, tuple(replace(listing, label=listing.label + suffix) for listing in other.listings)
