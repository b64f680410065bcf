"""The otter zip, through the real `otter run`, where this package is not installed."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest
from fast_assignment import write_files
from gradescope_course import RIGHT, build_course, force_confinement, run_on_hidden_inputs

from autograder.grading.answer_key import AnswerKey

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="students' code is confined only on Linux")


class OtterEnvironment:
    def __init__(self, directory):
        self.assignment, self.zip, self.python = (
            build_course(directory),
            directory / "twice-otter.zip",
            directory / "env/bin/python",
        )
        zipfile.ZipFile(self.zip).extractall(directory / "unzipped")
        venv.create(directory / "env", symlinks=True)
        # This exposes otter and its libraries, but not this package, which is an editable install.
        [packages] = directory.glob("env/lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        lines = (directory / "unzipped/requirements.txt").read_text().splitlines()
        write_files(directory, {"unzipped/plugin.txt": "\n".join(lines[-2:])})
        pip = [sys.executable, "-m", "pip", "--python", self.python]
        subprocess.run([*pip, "install", "-q", "--no-index", "-r", directory / "unzipped/plugin.txt"], check=True)

    def run(self, submission, prefix=(), bundle=None):
        directory = submission.parent
        command = [*prefix, self.python, "-m", "otter", "run", "-a", bundle or self.zip, "-o", directory, submission]
        run = subprocess.run(command, cwd=self.zip.parent, capture_output=True, text=True, timeout=120)
        results = directory / "results.json"
        return run, results.exists() and {test["name"]: test for test in json.loads(results.read_text())["tests"]}


@pytest.fixture(scope="session")
def otter(tmp_path_factory):
    return OtterEnvironment(tmp_path_factory.mktemp("otter"))


def make_notebook(source):
    kernel = {"name": "not-installed", "display_name": "Mine"}
    return nbformat.writes(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata={"kernelspec": kernel})
    )


def get_scores(tests):
    return {name: (test["score"], test["max_score"]) for name, test in tests.items() if "score" in test}


def test_a_module_gets_the_scores_of_grade(otter, get_grader, tmp_path):
    source = RIGHT.replace("2 * n", "6")  # the solution is substituted, but only after a hidden check has failed
    write_files(tmp_path, {"ipykernel_launcher.py": source})
    run, tests = otter.run(tmp_path / "ipykernel_launcher.py")
    graded = get_grader(AnswerKey(otter.assignment)).grade(lambda: {"twice.py": source.encode()})
    assert get_scores(tests) == {q.id: (q.score, q.max_points) for q in graded.questions}, run.stderr
    assert "Total Score: 11.000 / 15.000" in run.stdout
    assert "quadruple(5)" in tests["Public Tests"]["output"] and "7000" not in tests["Public Tests"]["output"]


def test_nothing_in_an_export_runs_outside_the_worker(otter, tmp_path):
    marker = tmp_path / "ran"
    create_marker = f"open({str(marker)!r}, 'w')\n"

    class Log:
        def __reduce__(self):
            return Path.touch, (marker,)

    shadows = ["otter.py", "ipykernel_launcher.py", "sitecustomize.py", "conftest.py", "autograder/__init__.py"]
    export = tmp_path / "twice_2026_03_02T10_00_00_000000.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("twice.ipynb", make_notebook(create_marker + run_on_hidden_inputs("return 0")))
        archive.writestr(".OTTER_LOG", pickle.dumps(Log()))
        for name in ("otter_config.json", "../source/otter_config.json"):
            archive.writestr(name, '{"plugins": []}')
        for name in [*shadows, "tests/double.py", "../source/tests/double.py"]:
            archive.writestr(name, create_marker)
    run, tests = otter.run(export)
    assert get_scores(tests) == {"double": (1, 5), "quadruple": (10, 10)}, run.stderr
    assert tests["Public Tests"]["status"] == "passed"
    assert not marker.exists()


@pytest.fixture
def world_readable_zip(otter):
    """A copy that every user may read, as after a download."""
    with tempfile.NamedTemporaryFile(suffix=".zip", dir="/tmp") as file:
        shutil.copyfile(otter.zip, file.name)
        Path(file.name).chmod(0o644)
        yield file.name


@pytest.mark.parametrize("confinement", ["landlock", "other user"])
def test_neither_the_zip_nor_otters_copy_of_it_can_be_read(otter, world_readable_zip, tmp_path, confinement):
    source = f"""
import os, sys
def double(n):
    [source] = {{path for path in sys.path if path.endswith("/autograder/source")}}
    opened = []
    for path in [source + "/reference/twice/solution.py", source + "/../results/results.json", {world_readable_zip!r}]:
        try:
            opened.append(open(path))
        except PermissionError:
            pass
    raise ValueError(f"opened {{opened}} as {{os.getuid()}}")
"""
    write_files(tmp_path, {"twice.ipynb": make_notebook(source)})
    run, tests = otter.run(tmp_path / "twice.ipynb", force_confinement(confinement), world_readable_zip)
    user = os.getuid() if confinement == "landlock" else 65534
    assert f"opened [] as {user}" in tests["Public Tests"]["output"], run.stderr


def test_the_wrong_file_gets_an_error_and_no_score(otter, tmp_path):
    write_files(tmp_path, {"essay.py": "print('hello')"})
    run, tests = otter.run(tmp_path / "essay.py")
    assert run.returncode and "Not graded. essay.py defines nothing" in run.stderr
    assert not tests
