"""A small graded class of synthetic students for the tests of the marking app."""

import atexit
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

from conftest import run_autograder
from fast_assignment import write_files

RIGHT = "def double(x):\n    return 2 * x"
WRONG = "def helper(x):\n    return 1 / 0\n\n\ndef double(x):\n    return helper(x)"
STUB = 'def double(x):\n    """Return twice x."""\n    raise NotImplementedError'
HEADING = "**Your answer (why):**"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>top.ran=1</script></svg>'
MARKUP = (
    "<script>window.ran=1</script> <img src=x onerror=window.ran=1> ![](/history) [link](javascript:window.ran=1) "
    '<a href="/history" data-key="n">go</a> <div id="mark" style="position:fixed" data-key="f">cover</div>'
)
CHECKS = """
from autograder.checks import assert_same, question

@question("double", points=4)
def test_three(student):
    "It doubles 3."
    assert_same(student.double(3), 6)
"""


def make_cell(source, cell_type="markdown", **fields):
    return {"cell_type": cell_type, "source": source, "metadata": {}} | fields


def make_notebook(code, answer="*Write your answer here.*", *added_cells, **answer_fields):
    cells = [
        make_cell("import math", "code"),
        make_cell(code, "code"),
        make_cell("**Question 1.** Why?"),
        make_cell(f"{HEADING}\n\n{answer}", **answer_fields),
        *added_cells,
        make_cell("## Hand in"),
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def make_figure_cell(data):
    outputs = [{"output_type": "stream", "text": ["slope ", "2\n"]}, {"output_type": "display_data", "data": data}]
    return make_cell("slope = 2", "code", outputs=outputs)


FILES = {
    "assignments/twice/assignment.toml": 'title = "Twice"\n[written.why]\nprompt = "Why is $2x$ even?"\npoints = 4\n'
    '[written.extra]\nprompt = "Anything else?"',
    "assignments/twice/test_twice.py": CHECKS,
    "assignments/twice/twice.py": STUB,
    "assignments/twice/twice.ipynb": make_notebook(STUB),
    "reference/twice/solution.py": RIGHT,
    "roster.csv": "student,grade\nann,\nbob,\n",
    "class/ann/twice.ipynb": make_notebook(RIGHT, "It has a factor of 2."),
    "class/bob/bobs_twice.py": f'{RIGHT}\nANSWER_why = """\nIt has a factor of 2.  \n"""',
    "class/cy/twice.ipynb": make_notebook(WRONG),
    "class/dee/dees_twice.py": WRONG,
    # The same text and code, with different figures.
    "class/eve/twice.ipynb": make_notebook(RIGHT, r"See $\frac{a}{b}$.", make_figure_cell({"image/png": PIXEL})),
    "class/fay/twice.ipynb": make_notebook(RIGHT, r"See $\frac{a}{b}$.", make_figure_cell({"image/svg+xml": SVG})),
    "class/gus/twice.ipynb": make_notebook(
        RIGHT,
        f"![](attachment:a%20b.png) ![](plots/fit.svg) {MARKUP}",
        make_figure_cell({"text/html": '<table onclick="window.ran=1"><tr><td>cell<style>*{display:none}</style>'}),
        attachments={"a b.png": {"image/png": PIXEL}},
    ),
    "class/gus/plots/fit.svg": SVG,
    "class/Łukasz/twice.pdf": "%PDF-1.7",
}


def grade_class(course, *arguments):
    process = run_autograder("grade", "twice", "-j", "1", *arguments, cwd=course)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@cache
def _create_graded_course():
    directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    write_files(directory, FILES)
    grade_class(directory, "class", "--gradebook", "roster.csv", "--column", "grade")
    return directory


def copy_graded_course(directory):
    """Return a private copy of the course, with the graded class in `out`."""
    return shutil.copytree(_create_graded_course(), directory / "course")
