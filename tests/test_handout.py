"""The student's side, in an unzipped handout, with real pytest, otter and kernels."""

import ast
import io
import json
import os
import re
import subprocess
import sys
import textwrap
import zipfile
from functools import cache

import nbformat
import pytest
from conftest import (
    COURSE_ASSIGNMENTS,
    get_answer_key,
    get_answers,
    get_assignment,
    get_failed_questions,
    get_solution_sources,
)
from nbclient import NotebookClient

from autograder.authoring.bundles import create_zip
from autograder.authoring.handout import build_handout_files
from autograder.intake.discovery import read_files
from autograder.reports.text import format_question

# What a student's computer may lack: this project's other libraries, and the Unix-only functions.
MINIMAL_SITECUSTOMIZE = """
import os, signal, sys
del os.fork, signal.alarm, signal.setitimer
for name in "jinja2 psutil py_landlock pyseccomp resource rich yaml".split():
    sys.modules[name] = None
"""


@cache
def build_handout(name):
    return build_handout_files(
        get_answer_key(name),
        get_assignment(name).stub_module_path.read_text(),
        get_assignment(name).stub_notebook_path.read_text(),
    )


def extract_handout(name, directory):
    zipfile.ZipFile(io.BytesIO(create_zip(build_handout(name)))).extractall(directory)
    return directory


def run_module(directory, *arguments):
    site = directory.parent / "site"
    site.mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(MINIMAL_SITECUSTOMIZE)
    environment = os.environ | {"PYTHONPATH": str(site), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=60)


def run_notebook(path, notebook=None):
    """Restart and Run All, which stops at the first error. Return each code cell's outputs by its source."""
    notebook = notebook or nbformat.read(path, 4)
    NotebookClient(notebook, timeout=90, resources={"metadata": {"path": path.parent}}).execute()
    return {cell.source: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def get_text(outputs):
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)


@pytest.fixture
def directory(tmp_path):
    return extract_handout("polyfit", tmp_path / "polyfit")


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_a_solved_notebook_passes_and_its_export_gets_full_marks(name, tmp_path, grade):
    notebook = extract_handout(name, tmp_path) / f"{name}.ipynb"
    notebook.write_text(get_answers(name).render_notebook(get_solution_sources(name)))
    outputs = run_notebook(notebook)
    for question in get_answer_key(name).questions:
        text = get_text(outputs[f'grader.check("{question}")'])
        assert text.startswith(f"✓ {question}") and "Hidden checks" in text
    checked_ids = [source.split('"')[1] for source in outputs if source.startswith("grader.check(")]
    summary = get_text(outputs["grader.check_all()"])
    assert re.findall(r"✓ (\w+)", summary) == checked_ids
    [total] = re.findall(r"Total: (([\d.]+)/\2) on the public checks", summary)
    assert f"The zip's score: {total[0]} on the public checks" in get_text(outputs["grader.export()"])
    demonstrations = [shown for source, shown in outputs.items() if "with when_ready():" in source]
    assert all(any("image/png" in output.get("data", {}) for output in shown) for shown in demonstrations)
    [export] = tmp_path.glob("*.zip")
    assert get_failed_questions(grade(read_files(export), name)) == set()


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_an_unsolved_notebook_runs_to_its_end_and_says_what_is_left(name, tmp_path):
    path = extract_handout(name, tmp_path) / f"{name}.ipynb"
    notebook = nbformat.read(path, 4)
    if name != "polyfit":  # one export of an unsolved notebook is enough
        notebook.cells = [cell for cell in notebook.cells if cell.source != "grader.export()"]
    outputs = run_notebook(path, notebook)
    assert get_text(outputs["grader.check_all()"]).count("Not started.") == len(get_answer_key(name).questions)
    assert "first, then run this cell again" in "".join(map(get_text, outputs.values()))


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_no_handout_holds_a_secret(name):
    def remove_whitespace(text):
        return "".join(text.split())

    shipped = remove_whitespace("".join(content.decode() for content in build_handout(name).values()))
    shipped += remove_whitespace(
        "".join("".join(c["source"]) for c in json.loads(build_handout(name)[f"{name}.ipynb"])["cells"])
    )
    secrets = [known.hint for known in get_answer_key(name).known_answers if known.hint]
    secrets += [
        f"def {check.name}(" for checks in get_answer_key(name).questions.values() for check in checks if check.hidden
    ]
    for path in get_assignment(name).reference_directory.glob("*.py"):
        text = path.read_text()
        for function in (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)):
            body = function.body[1:] if ast.get_docstring(function) else function.body
            lines = [ast.get_source_segment(text, statement) for statement in body]
            secrets += [line for line in lines if len(line) > 40] if path.name == "solution.py" else ["".join(lines)]
    assert len(secrets) > 50
    assert [secret for secret in secrets if remove_whitespace(secret) in shipped] == []


def test_all_three_front_ends_and_grading_say_the_same(directory, grade):
    wrong = get_answers("polyfit").wrong
    sources = get_solution_sources("polyfit") | {
        "make_data": wrong["make_data"]["global_generator"],
        "predict": wrong["predict"]["line_only"],
        "rmse": "def rmse(y, y_pred):\n    y -= y_pred\n    return np.sqrt(np.mean(y**2))",
        "error_curves": "from numpy import polyfit as quietly\ndef error_curves(x, y, *_): return quietly(x, y, 1)",
    }
    del sources["fit_ridge"]
    module = get_answers("polyfit").render_module(sources)
    (directory / "polyfit.py").write_text(module)
    command, under_pytest = run_module(directory, "autograder", "check"), run_module(directory, "pytest")
    assert (command.returncode, under_pytest.returncode) == (1, 1)
    assert command.stdout in under_pytest.stdout and "2 not started" in under_pytest.stdout
    assert "Hidden checks, worth 18.5 more" in command.stdout
    assert "Traceback" not in command.stderr + under_pytest.stdout

    notebook = nbformat.reads(get_answers("polyfit").render_notebook(sources), 4)
    notebook.cells = [cell for cell in notebook.cells if "with when_ready" not in cell.source]
    nbformat.write(notebook, directory / "polyfit.ipynb")
    outputs = run_notebook(directory / "polyfit.ipynb")
    failed = [question for question in grade({"polyfit.py": module}, hidden=False).questions if question.first_failure]
    assert {question.id for question in failed} == {"make_data", "predict", "rmse", "error_curves", "fit_ridge"}
    for question in failed:
        message = format_question(question).partition("\n    Hint:")[0]  # hints come from secrets
        assert message in command.stdout
        assert get_text(outputs[f'grader.check("{question.id}")']) == f"{message}\n"
    assert "uses numpy.polyfit, which is not allowed" in command.stdout


def test_one_question_can_be_checked_in_a_module_or_a_notebook(directory):
    (directory / "polyfit.ipynb").write_text(
        get_answers("polyfit").render_notebook({"rmse": get_solution_sources("polyfit")["rmse"]})
    )
    for arguments in (("autograder", "check", "rmse"), ("pytest", "-k", "rmse and not curves")):
        process = run_module(directory, *arguments)
        assert process.returncode == 0 and "polyfit.ipynb: 1/1 on the public checks" in process.stdout
    assert "Did you mean `fit_poly`?" in run_module(directory, "autograder", "check", "fitpoly").stderr


def test_errors_point_at_the_students_own_line_and_do_not_end_the_run(directory):
    settings = directory / "assignment.toml"
    settings.write_text(settings.read_text() + "\n[limits]\nquestion_seconds = 0.5\nstatement_seconds = 0.5\n")
    source = """\
        import os
        import numpy as np
        import matplotlib.pyplot as plt
        name = input("Name? ")
        plt.show()
        os._exit(0)
        while True: pass
        def rmse(y, y_pred):
            print("noise")
            return 1 / 0
        def predict(w, x):
            while True: pass
        def design_matrix(x, degree)
            return x
        def make_data(n, noise, rng):
            x = np.linspace(0, 1, n)
            return x, np.sin(2 * np.pi * x) + rng.normal(0, noise, n)
    """
    (directory / "polyfit.py").write_text(textwrap.dedent(source))
    output = run_module(directory, "autograder", "check").stdout
    assert "✓ make_data" in output and "noise\n" not in output
    assert "raised ZeroDivisionError: division by zero\n    at line 10 of polyfit.py, in rmse: return 1 / 0" in output
    assert "stopped at the time limit" in output
    assert "`design_matrix` is not defined because polyfit.py has a syntax error on line 13" in output


def make_short_notebook(*sources):
    sources = ["from autograder.lesson import create_grader, when_ready\ngrader = create_grader()", *sources]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])


def test_export_refuses_until_the_code_that_ran_is_saved(directory):
    """No front end saves here, as in an editor that ignores the request."""
    old, new = "def rmse(y, y_pred):\n    return 0", "import numpy as np\n" + get_solution_sources("polyfit")["rmse"]
    nbformat.write(make_short_notebook(old, "grader.export()"), directory / "polyfit.ipynb")
    (directory / "damaged.ipynb").write_text('{"cells": [')
    nbformat.write(make_short_notebook(new, "grader.export()"), directory.parent / "renamed.ipynb")
    save = "!mv ../renamed.ipynb ."
    notebook = make_short_notebook(old, new, "grader.export()  # unsaved", save, "grader.export()")
    outputs = run_notebook(directory / "polyfit.ipynb", notebook)
    assert "No zip was made" in get_text(outputs["grader.export()  # unsaved"])
    assert "The zip's score: 1/" in get_text(outputs["grader.export()"])
    assert [path.name.partition("_")[0] for path in directory.glob("*.zip")] == ["renamed"]


def test_no_answer_stops_a_demonstration_cell_and_plain_otter_still_checks(directory):
    bodies = {
        "return 1 / 0": "raised ZeroDivisionError: division by zero\n    in `rmse`: return 1 / 0",
        "return None": "raised TypeError",
        "raise SystemExit": "raised SystemExit",
        "while True: pass": "stopped after 0.3 seconds. Does a loop never end?\n    in `rmse`: while True: pass",
    }
    cells = {
        f"def rmse(y, y_pred):\n    {body}\nwith when_ready(timeout=0.3):\n    rmse(1, 2) + 1": message
        for body, message in bodies.items()
    }
    with_otter = 'import otter\nrmse = lambda y, y_pred: -1.0\notter.Notebook().check("rmse")'
    outputs = run_notebook(directory / "polyfit.ipynb", make_short_notebook(*cells, with_otter))
    for source, message in cells.items():
        assert message in get_text(outputs[source])
    assert "✗ rmse  0/1" in get_text(outputs[with_otter])
