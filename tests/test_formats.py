"""Every submission format is read into the cells that its own tool runs, and the right file is selected."""

import json

import pytest
from conftest import get_assignment
from fast_assignment import make_cell, make_module

from autograder.errors import SubmissionRejected
from autograder.submission.program import read_program
from autograder.submission.selection import ProgramSelector
from autograder.submission.size_limits import OVERSIZED

RMSE = "def rmse(y, y_pred):\n    return float(np.sqrt(np.mean((y - y_pred) ** 2)))\n"
NOTEBOOK = json.dumps({"cells": [make_cell("Text.", "markdown"), make_cell(RMSE)]}, indent=1)
VERSION_3_CELLS = [
    {"cell_type": "heading", "level": 1, "source": ["Title"]},
    {"cell_type": "code", "input": RMSE.splitlines(keepends=True), "outputs": [{"output_type": "unknown"}]},
]
FILES = {
    "polyfit.ipynb": json.dumps({"nbformat": 3, "worksheets": [{"cells": VERSION_3_CELLS}]}),
    "polyfit.txt": NOTEBOOK,
    "polyfit.json": NOTEBOOK,
    "notebook.py": f"\ufeff{NOTEBOOK}",
    "module.txt": RMSE,
    "polyfit.py.txt": RMSE,
    "polyfit.qmd": f"---\ntitle: A\n---\n\n```{{python}}\n{RMSE}```\n\n```{{r}}\nx <- 1\n```\n```python\nrmse = 0\n```",
    "unevaluated.qmd": f"::: a\n```{{python}}\n{RMSE}```\n:::\n```{{python}}\n#| eval: false\nrmse = 0\n```",
    "polyfit.Rmd": f"```{{python first, echo=TRUE}}\n{RMSE}```".replace("\n", "\r\n"),
    "options.md": f"# A\n```{{code-cell}} ipython3\n:tags: [hide-input]\n{RMSE}```",
    "yaml.md": f"````{{code-cell}}\n---\ntags: [a]\n---\n{RMSE}````",
    "plain.md": f"My answer:\n\n```python\n{RMSE}```",
}


@pytest.fixture(scope="module")
def select_programs():
    selector = ProgramSelector(get_assignment("polyfit"))
    return lambda files: selector.select_programs({path: text.encode() for path, text in files.items()})


def get_sources(program):
    return [cell.source for cell in program.code_cells]


@pytest.mark.parametrize("path", FILES)
def test_format_is_read(select_programs, path):
    [program], notes = select_programs({path: FILES[path]})
    assert (get_sources(program), notes) == ([RMSE], [])


def test_readme_and_data_files_are_not_programs(select_programs):
    others = {"README.md": FILES["plain.md"], "notes.txt": RMSE, "cells.json": '{"cell_type": "neuron"}'}
    [program], notes = select_programs({"polyfit.py": make_module()} | others)
    assert (program.path, notes, set(others) - set(program.files)) == ("polyfit.py", [], set())


def test_cells_keep_their_index_id_and_metadata():
    graded = make_cell("x = 1") | {"id": "a1", "metadata": {"nbgrader": {"grade_id": "q1"}}}
    metadata = {"language_info": {"name": "python", "version": "3.12.1"}}
    content = json.dumps({"cells": [make_cell("Text.", "markdown") | {"metadata": None}, graded], "metadata": metadata})
    program = read_program("a.ipynb", content.encode())
    assert [(cell.index, cell.id, cell.metadata) for cell in program.cells] == [
        (0, "", {}),
        (1, "a1", graded["metadata"]),
    ]
    assert (program.listings[0].label, program.python_version) == ("cell 2", "3.12.1")


MARIMO = """import marimo

app = marimo.App(width="medium")

with app.setup(hide_code=True):
    import math


@app.cell
def _(scale):
    _offset = 1

    def shift(x):
        return scale * double(x) + _offset
    return (shift,)


@app.cell(hide_code=True)
def _():
    _offset = 100
    scale = math.floor(_offset / 10)
    return (scale,)


@app.function
def double(x):
    return 2 * x


@app.cell
def _(shift):
    result = shift(1)
    return


@app.cell(disabled=True)
def _():
    disabled = True
    return


if __name__ == "__main__":
    app.run()
"""


def test_marimo_cells_run_in_dataflow_order_with_their_own_locals():
    namespace = {}
    for source in get_sources(read_program("a.py", MARIMO.encode())):
        exec(source, namespace)
    assert (namespace["result"], namespace["shift"](2)) == (21, 41)
    assert not {"disabled", "app", "marimo"} & namespace.keys()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# coding: latin-1\nx = 'é'".encode("latin-1"), "x = 'é'"),
        ("#!/usr/bin/python\n# -*- coding: shift_jis -*-\nx = '表'".encode("shift_jis"), "x = '表'"),
        ("# é\nx = 1".encode("cp1252"), "x = 1"),
        ("\ufeff\nx = 'é'".encode(), "x = 'é'"),
        (b"# coding: zlib\nx = 1", "x = 1"),
        (b"# coding: unknown\nx = 1", "x = 1"),
    ],
)
def test_module_is_decoded_by_its_coding_line(content, expected):
    assert [step.statement.text for step in read_program("a.py", content).steps] == [expected]


@pytest.mark.parametrize(
    "output",
    [{"text": ['[1, 2, "]}", 4]\\\n'] * 10}, {"data": {"application/json": {"x": [[1, 2], {"y": [[]]}] * 10}}}],
    ids=["text", "JSON"],
)
def test_saved_outputs_do_not_count_as_values(monkeypatch, output):
    monkeypatch.setattr("autograder.submission.jupyter.MAX_JSON_VALUES", 20)
    source = 'x = {"outputs": [1]}'
    content = json.dumps({"cells": [{"outputs": [output]} | make_cell(source)], "metadata": {"widgets": output}})
    assert get_sources(read_program("a.ipynb", content.encode())) == [source]
    with pytest.raises(SubmissionRejected, match="cut off"):
        read_program("a.ipynb", content.encode()[:150])


@pytest.mark.parametrize(
    "files",
    [
        {"polyfit.py": "def rsme(y, y_pred): return 0"},
        {"homework.py": "def DesignMatrix(x, degree): return 0"},
        {"polyfit.ipynb": json.dumps({"cells": [make_cell(RMSE, "markdown")]})},
    ],
)
def test_misplaced_answer_is_an_attempt(select_programs, files):
    [program], _ = select_programs(files)
    assert program.path in files


def test_unrelated_file_with_the_right_name_is_not_asked_for_again(select_programs):
    with pytest.raises(SubmissionRejected, match="defines nothing") as raised:
        select_programs({"polyfit.py": "def greet(): return 0"})
    assert "Hand in polyfit.py" not in raised.value.message


def test_oversized_data_file_is_noted_and_left_out(select_programs):
    [program], notes = select_programs({"polyfit.py": RMSE, f"big.csv{OVERSIZED}": "big.csv is too large."})
    assert (program.files, notes) == ({}, ["big.csv is too large."])


def test_untouched_handout_is_selected_before_a_file_with_similar_names(select_programs):
    stubs = get_assignment("polyfit").stub_module_path.read_text(encoding="utf-8")
    others = {"test_polyfit.py": "def test_design_matrix(): assert 1", "plots.py": "def plot_error_curves(): return 1"}
    [program], _ = select_programs({"work.py": stubs} | others)
    assert program.path == "work.py"
