"""A copy of polyfit with short limits and few cases, and builders of submissions for it."""

import atexit
import csv
import json
import shutil
import tempfile
import textwrap
import time
from functools import cache
from pathlib import Path

import psutil
import pytest
from conftest import copy_assignment, get_answers, get_solution_sources

from autograder.assignment.directory import Assignment
from autograder.grading.answer_key import AnswerKey

LIMITS = "[limits]\nquestion_seconds = 0.4\nstatement_seconds = 0.2\nmemory_mb = 64\ndisk_mb = 2\nvalue_mb = 1\n"
QUESTIONS = set(get_solution_sources("polyfit"))
linux_only = pytest.mark.skipif(not psutil.LINUX, reason="students' code is confined only on Linux")


def write_course(course_directory, limits=LIMITS):
    public_directory, _ = copy_assignment("polyfit", course_directory)
    settings = public_directory / "assignment.toml"
    settings.write_text(f"cases = 4\n{settings.read_text(encoding='utf-8')}\n{limits}", encoding="utf-8")
    return public_directory


@cache
def get_fast_key(limits=LIMITS):
    course_directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, course_directory)
    return AnswerKey(Assignment.from_directory(write_course(course_directory, limits)))


def make_grade_function(grader):
    """Return a function that grades a module's source, or a dict of path to text."""

    def grade(files, **options):
        files = {"polyfit.py": files} if isinstance(files, str) else files
        return grader.grade(lambda: {path: text.encode() for path, text in files.items()}, **options)

    return grade


def prepend_to_solution(code, question="make_data"):
    """Return the solution of `question` with `code` as its first statements. No question depends on `make_data`."""
    head, _, body = get_solution_sources("polyfit")[question].partition(":\n")
    return f"{head}:\n{textwrap.indent(textwrap.dedent(code).strip(), '    ')}\n{body}"


def make_module(top="", end="", **sources):
    """Return the stub module with the solution filled in. `sources` overrides questions by id."""
    text = get_answers("polyfit").render_module(get_solution_sources("polyfit") | sources)
    return f"{textwrap.dedent(top)}\n{text}\n{textwrap.dedent(end)}\n"


def make_notebook(top=(), end=(), **sources):
    """Like `make_module`, for the stub notebook. `top` and `end` are lists of cell sources."""
    notebook = json.loads(get_answers("polyfit").render_notebook(get_solution_sources("polyfit") | sources))
    notebook["cells"] = [*map(make_cell, top), *notebook["cells"], *map(make_cell, end)]
    return json.dumps(notebook)


def make_cell(source, cell_type="code"):
    return {"cell_type": cell_type, "source": source, "metadata": {}}


def get_failure_message(result, question="make_data"):
    return next(q for q in result.questions if q.id == question).first_failure.message


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def read_grades(output_directory):
    with (output_directory / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
