"""The configuration that the grader process passes to the fork server and to workers."""

import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Self

import msgspec

from autograder.assignment.directory import Assignment
from autograder.assignment.settings import Limits
from autograder.runtime.libraries import find_library_paths
from autograder.sandbox.font_cache import get_font_cache_directory

NOBODY_ID = 65534  # the user and group ID of workers under `Confinement.OTHER_USER`


class Confinement(StrEnum):
    LANDLOCK = "landlock"
    OTHER_USER = "other user"
    NONE = "none"


class WorkerConfig(msgspec.Struct, frozen=True):
    """Student code can read all of this, so it must hold nothing secret."""

    confinement: Confinement
    limits: Limits
    question_names: list[str]
    banned: list[str]
    preload: list[str]
    library_paths: list[str]
    protected_paths: list[str]  # only those inside `library_paths`
    temp_parent: str
    font_cache_directory: str  # empty if Matplotlib is not installed
    grader_pid: int

    @classmethod
    def from_assignment(cls, assignment: Assignment, confinement: Confinement, protected_paths: list[Path]) -> Self:
        library_paths = find_library_paths()
        roots = [Path(path).resolve() for path in library_paths]
        return cls(
            confinement=confinement,
            limits=assignment.settings.limits,
            question_names=list(assignment.outline.names),
            banned=assignment.settings.banned,
            preload=[*assignment.settings.preload, *_list_runtime_modules(assignment)],
            library_paths=library_paths,
            # Landlock denies the others anyway, and a worker must not learn other students' file names.
            protected_paths=[str(path) for path in protected_paths if any(map(path.is_relative_to, roots))],
            # `nobody` may be unable to reach the grader's own TMPDIR.
            temp_parent="/tmp" if confinement == Confinement.OTHER_USER else tempfile.gettempdir(),
            font_cache_directory=get_font_cache_directory(),
            grader_pid=os.getpid(),
        )


def _list_runtime_modules(assignment: Assignment) -> list[str]:
    """Return the parts of this package that only some workers need. A confined worker cannot import them."""
    check_files = assignment.check_files
    modules = (module for path in check_files.suite_paths for module in check_files.list_modules(path))
    if assignment.settings.student_tests.file or any(b"autograder" in module.read_bytes() for module in modules):
        return ["autograder.runtime.suite_run", "autograder.checks"]
    return ["autograder.runtime.suite_run"] if check_files.suite_paths else []
