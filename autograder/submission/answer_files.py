"""Finding the answers that are files of their own: scripts, and the student's tests."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.assignment.directory import Assignment
from autograder.results import Listing
from autograder.submission.modules import decode_module
from autograder.submission.program import Program

COPY_NUMBER = re.compile(r"(?:-| ?\()(\d{1,4})\)?(?=\.py$)")  # as Canvas or a browser renames a file
OTTER_TEST_MARKER = b"autograder.student.with_otter"  # a handout has such a file, named after each question


def find_answer_paths(assignment: Assignment, files: dict[str, bytes]) -> dict[str, str]:
    """Return the path in `files` of each answer file that is there, by the name that the assignment gives it."""
    names = assignment.settings.answer_file_names
    if not names:
        return {}
    modules = [path for path in files if path.lower().endswith(".py") and "autograder/" not in path]
    modules = [path for path in modules if OTTER_TEST_MARKER not in files[path]]
    paths = {}
    for name in names:
        candidates = [path for path in modules if _is_named(path, name)]
        if not candidates and len(modules) == len(names) == 1 and not assignment.outline.names:
            candidates = modules  # there is nothing else that it could be
        if candidates:
            paths[name] = min(candidates, key=lambda path: _rank_copy(path, files[path]))
    return paths


def attach_answers(assignment: Assignment, program: Program, answers: dict[str, bytes]) -> Program:
    """Put `answers` in the working directory. A script that has no functions to grade is never imported."""
    cells = program.cells if assignment.outline.names or not assignment.is_script else ()
    return replace(
        program,
        cells=cells,
        files=program.files | {name: _repair_encoding(name, data) for name, data in answers.items()},
    )


def _repair_encoding(name: str, content: bytes) -> bytes:
    """As in a module, an invalid byte in a comment costs nothing. Raise SubmissionRejected if it is not text."""
    text = decode_module(name, content)
    return text.encode() if "\N{REPLACEMENT CHARACTER}" in text else content


def list_answer_listings(assignment: Assignment, program: Program) -> tuple[Listing, ...]:
    """Return the text of the answer files, except one that `program` already lists."""
    names = [name for name in assignment.settings.answer_file_names if name in program.files]
    listings = (Listing(name, program.files[name].decode("utf-8-sig", errors="replace")) for name in names)
    return tuple(each for each in listings if all(each.text != other.text for other in program.listings))


def _is_named(path: str, name: str) -> bool:
    """Ignore case, a copy number, and a doubled suffix."""
    return COPY_NUMBER.sub("", PurePosixPath(path).name.lower().replace(".py.py", ".py")) == name.lower()


def _rank_copy(path: str, content: bytes) -> tuple[bool, int, int, str]:
    """Prefer a file with code to a stub, then the shallowest path, then the latest copy."""
    has_code = bool(re.sub(rb'(?s)""".*?"""|#[^\n]*', b"", content).strip())
    number = COPY_NUMBER.search(path)
    return not has_code, path.count("/"), -int(number[1]) if number else 0, path
