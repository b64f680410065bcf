"""Shared fixtures: one grader for each assignment, and a helper that runs the CLI."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, as the command does

import gc
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from autograder.assignment.directory import Assignment
from autograder.authoring.synthetic import Answers
from autograder.grading.answer_key import AnswerKey
from autograder.grading.opening import open_grader

ROOT = Path(__file__).parents[1]
COURSE_ASSIGNMENTS = ("polyfit", "validation", "looks", "olympics")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@cache
def get_assignment(name):
    return Assignment.from_directory(ROOT / "assignments" / name)


@cache
def get_answer_key(name):
    return AnswerKey(get_assignment(name))


@cache
def get_answers(name):
    """Return the source of each known answer, with builders for modules and notebooks."""
    return Answers(get_assignment(name))


def get_solution_sources(name):
    return {question: sources["solution"] for question, sources in get_answers(name).right.items()}


def get_failed_questions(result):
    """Return the ids of the questions that scored below `max_points`."""
    assert result.status == "graded", result.message + result.staff_log
    return {question.id for question in result.questions if question.score != question.max_points}


def run_autograder(*arguments, cwd=None, env=None, timeout=120):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, cwd=cwd, env=environment, timeout=timeout, capture_output=True, text=True)


def copy_assignment(name, course_directory):
    """Copy an assignment into `course_directory`, and return its public and reference directories."""
    return [
        shutil.copytree(ROOT / parent / name, course_directory / parent / name)
        for parent in ("assignments", "reference")
    ]


@pytest.fixture(autouse=True)
def freeze_gc():
    """Earlier tests cache so many cases that a full garbage collection would exceed a short time limit."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def get_grader():
    """`get_grader(key)` returns a confined grader, cached for the session."""
    with ExitStack() as stack:

        @cache
        def get_grader(key):
            return stack.enter_context(open_grader(key.assignment, key=key))

        yield get_grader


@pytest.fixture(scope="session")
def grade(get_grader):
    """`grade({"polyfit.py": text})` returns the result of a submission with these files."""

    def grade(files, name="polyfit", **options):
        contents = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
        return get_grader(get_answer_key(name)).grade(lambda: contents, **options)

    return grade


@pytest.fixture(scope="module")
def browser():
    """Real Chromium. CI must have it."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs `chromium` on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser
