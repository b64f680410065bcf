"""`autograder new`: creates a small, complete assignment from a template."""

import keyword
import re
import sys
from pathlib import Path

from autograder.assignment.directory import Assignment, read_tree
from autograder.authoring.build import refresh_starter_code
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.grading.answer_key import AnswerKey

TEMPLATE_DIRECTORY = Path(__file__).parent / "starter"
RESERVED_MODULE_NAMES = {
    "alternatives",
    "autograder",
    "conftest",
    "hypothesis",
    "mistakes",
    "numpy",
    "otter",
    "pandas",
    "pytest",
    "solution",
    "tests",
}


def start_notebook(directory: Path, name: str) -> list[Path]:
    from autograder.authoring.notebook_starter import render_starter_notebook  # nbformat is slow to import

    if not re.fullmatch(r"\w[\w-]*", name):
        raise UsageError(f"`{name}` cannot be the name of a notebook. Try one like `hw03`, without `.ipynb`.")
    path = directory / f"{name}.ipynb"
    if path.exists():
        raise UsageError(f"{path} exists already, and is left unchanged.")
    write_atomically(path, render_starter_notebook(name))
    return [path]


def start_assignment(course_directory: Path, name: str) -> list[Path]:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name.startswith("test_"):
        raise UsageError(f"`{name}` cannot be the name of a Python module. Try one like `loops` or `week_3`.")
    if name in RESERVED_MODULE_NAMES or name in sys.stdlib_module_names:
        raise UsageError(f"A student's {name}.py would shadow the module `{name}`. Choose another name.")
    directories = [course_directory / parent / name for parent in ("assignments", "reference")]
    for directory in directories:
        if directory.exists():
            raise UsageError(f"{directory} exists already, and is left unchanged.")
    for path, content in read_tree(TEMPLATE_DIRECTORY, TEMPLATE_DIRECTORY).items():
        write_atomically(
            course_directory / path.removesuffix(".txt").replace("NAME", name), content.replace(b"NAME", name.encode())
        )
    refresh_starter_code(AnswerKey(Assignment.from_directory(directories[0])))
    return [course_directory / path for directory in directories for path in read_tree(directory, course_directory)]
