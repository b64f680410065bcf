"""After a notebook of ordinary cells, the grader's namespace equals a real kernel's after Run All, errors allowed."""

import ast
import json

import nbformat
import pytest
from fast_assignment import get_fast_key, linux_only, make_cell
from kernel_cells import generate_notebook
from nbclient import NotebookClient

from autograder.client.session import reject_callback
from autograder.rpc.messages import GetVariable
from autograder.rpc.value_codec import ValueCodec
from autograder.submission.program import read_program

pytestmark = linux_only
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 7))]


def run_in_kernel(sources, directory):
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [*sources, "print(snapshot)"])])
    client = NotebookClient(notebook, allow_errors=True, timeout=120, resources={"metadata": {"path": directory}})
    client.execute()
    return ast.literal_eval("".join(output.text for output in notebook.cells[-1].outputs))


def run_in_worker(sources, grader):
    program = read_program("cells.ipynb", json.dumps({"cells": [*map(make_cell, sources)]}).encode())
    with grader.open_session(program) as session:
        response = session.send_request(GetVariable("snapshot"), reject_callback)
    return ast.literal_eval(ValueCodec().decode_value(response.value))


@pytest.mark.parametrize("seed", SEEDS)
def test_namespace_equals_the_kernels(get_grader, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    sources = generate_notebook(seed)
    expected = run_in_kernel(sources, tmp_path)
    assert len(expected) > 50  # a template that fails in both would prove nothing
    assert run_in_worker(sources, get_grader(get_fast_key(""))) == expected
