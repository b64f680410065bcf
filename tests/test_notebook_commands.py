"""The commands, from `new --notebook` to Gradescope and Dask, on an otter master notebook."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest
from fast_assignment import read_grades
from nbclient import NotebookClient
from test_cluster import cluster  # noqa: F401

pytestmark = pytest.mark.slow
RIGHT = {"    ...": "    return max(words, key=len)", "word_count = ...": "word_count = 6"}
ALPHABETICAL = RIGHT | {"    ...": "    return 'be' if 'be' in words else max(words)"}


def run_module(directory, *arguments):
    process = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)], cwd=directory, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    run_module(directory, "autograder", "new", "hw", "--notebook")
    run_module(directory, "autograder", "build", "hw.ipynb")
    zipfile.ZipFile(directory / "dist" / "hw-handout.zip").extractall(directory / "handout")
    handout = (directory / "handout" / "hw" / "hw.ipynb").read_text()
    assert "key=len" not in handout and "reference" not in handout
    (directory / "submissions").mkdir()
    for student, answers in {"ada": RIGHT, "bob": ALPHABETICAL}.items():
        notebook = nbformat.reads(handout, 4)
        for cell in notebook.cells:
            for stub, answer in answers.items():
                cell.source = cell.source.replace(stub, answer)
        nbformat.write(notebook, directory / "submissions" / f"{student}.ipynb")
    return directory


def test_the_handout_checks_itself_with_otter(course):
    notebook = nbformat.read(course / "submissions" / "ada.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if "grader.export" not in cell.source]
    NotebookClient(notebook, resources={"metadata": {"path": course / "handout" / "hw"}}).execute()
    assert str(notebook).count("All test cases passed") == 2


def test_a_class_is_graded_and_then_regraded_from_its_record(course):
    run_module(course, "autograder", "grade", "hw.ipynb", "submissions", "-j", 2)
    run_module(course, "autograder", "grade", "hw.ipynb")
    grades = read_grades(course / "out")
    assert [(grades[name]["longest"], grades[name]["word_count"]) for name in ("ada", "bob")] == [
        ("2", "1"),
        ("1", "1"),
    ]


def test_dask_gives_the_same_grades(course, cluster):  # noqa: F811
    cluster.add_workers(1)
    run_module(course, "autograder", "grade", "hw.ipynb", "submissions", "-o", "dask", "--scheduler", cluster.address)
    assert [row["longest"] for row in read_grades(course / "dask").values()] == ["2", "1"]


def test_the_gradescope_zip_grades_without_otter(course, tmp_path):
    zipfile.ZipFile(course / "dist" / "hw-gradescope.zip").extractall(tmp_path / "source")
    (tmp_path / "source" / "otter.py").write_text("raise ImportError")
    for name in ("submission", "results"):
        (tmp_path / name).mkdir()
    (course / "submissions" / "bob.ipynb").copy(tmp_path / "submission" / "hw.ipynb")
    run_module(tmp_path / "source", "autograder.platforms.self_test", tmp_path, "hw")
    run_module(tmp_path / "source", "autograder.platforms.gradescope", tmp_path, "hw")
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert results["score"] == 2
    assert [(test["visibility"], test["status"]) for test in results["tests"][:2]] == [
        ("visible", "passed"),
        ("after_published", "failed"),
    ]
    assert "words=[" in results["tests"][1]["output"]
