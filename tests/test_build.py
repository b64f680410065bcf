"""Which files and requirements `build` puts in its zips."""

import shutil
import zipfile
from dataclasses import replace
from importlib.metadata import version

import pytest
from conftest import get_assignment, run_autograder
from fast_assignment import write_files
from gradescope_course import COURSE, RIGHT

from autograder.assignment.directory import Assignment
from autograder.authoring.manifest import list_omitted_paths, read_staff_files, select_public_files
from autograder.authoring.requirements import list_grading_requirements, list_handout_requirements
from autograder.errors import UsageError

PUBLIC = "assignments/twice"
OUTPUT = {"grades.csv": "alice,15", "class.sqlite": "", "feedback/alice.html": "15/15"}


def open_course(directory, public_files, course_files=None):
    write_files(directory, COURSE | (course_files or {}))
    write_files(directory / PUBLIC, public_files)
    return Assignment.from_directory(directory / PUBLIC)


def list_extra_files(assignment):
    names = {path.relative_to(assignment.public_directory).as_posix() for path in select_public_files(assignment)}
    return names - {"assignment.toml", "test_twice.py"}


def test_no_zip_holds_grades_submissions_or_another_zip(tmp_path):
    files = {"class/alice.py": RIGHT + "# by alice", "roster.csv": "alice,1001", "dist/twice-otter.zip": "alice"}
    directory = open_course(tmp_path, files).public_directory
    assert run_autograder("grade", ".", "class", "-j", "1", cwd=directory).returncode == 0
    shutil.copytree(directory / "out", tmp_path / "reference/twice/graded")
    build = run_autograder("build", ".", cwd=directory)
    assert "Not shipped: class/, dist/, out/, roster.csv." in build.stdout, build.stderr
    for target in ("handout", "gradescope", "otter"):
        with zipfile.ZipFile(directory / f"dist/twice-{target}.zip") as archive:
            names = [name for name in archive.namelist() if "autograder/" not in name]
            assert any(name.endswith("twice/test_twice.py") for name in names)
            assert [name for name in names if "alice" in name or b"alice" in archive.read(name)] == []


def test_files_that_the_assignment_refers_to_are_shipped(tmp_path):
    shipped = {
        "README.md": "Read [the sheet](docs/sheet%201.pdf).",
        "docs/sheet 1.pdf": "",
        "images/plot.png": "",
        "images/logo.svg": "",
        "data/a.csv": "",
        "conftest.py": "import helpers.shapes\nCASES = open('cases.json')",
        "cases.json": "",
        "fix_me.py": "print(",
        "helpers/shapes.py": "from pathlib import Path\nROOT = Path(__file__).parents[1] / 'fixtures'",
        "fixtures/1.txt": "",
        "plots/__init__.py": "",
        "plots/style.txt": "",
    }
    omitted = {
        "images/draft.png": "",
        "helpers/marks.csv": "",
        "notes.txt": "",
        "late/bob.py": RIGHT,
        "a.py.bak": RIGHT,
    }
    course_files = {
        f"{PUBLIC}/assignment.toml": 'data = ["data"]',
        "reference/twice/lesson.md": '![](./images/plot.png) <img src="images/logo.svg">\n```\nimport plots\n```',
    }
    assignment = open_course(tmp_path, shipped | omitted, course_files)
    assert list_extra_files(assignment) == set(shipped)
    assert list_omitted_paths(assignment) == ["a.py.bak", "helpers/marks.csv", "images/draft.png", "late/", "notes.txt"]


def test_an_output_directory_is_not_shipped_even_if_data_matches_it(tmp_path):
    files = {"data/a.csv": "", **{f"data/out/{name}": text for name, text in OUTPUT.items()}}
    assignment = open_course(tmp_path, files | {"assignment.toml": 'data = ["data"]'})
    assert list_extra_files(assignment) == {"data/a.csv"}
    assert not any("out/" in name for name in read_staff_files(assignment))


def test_data_behind_a_link_is_shipped(tmp_path):
    assignment = open_course(tmp_path, {"assignment.toml": 'data = ["data"]'}, {"shared/a.csv": "1"})
    (assignment.public_directory / "data").symlink_to(tmp_path / "shared")
    assert list_extra_files(assignment) == {"data/a.csv"}
    assert read_staff_files(assignment)[f"{PUBLIC}/data/a.csv"] == b"1"


@pytest.mark.parametrize("directory", [PUBLIC, "reference/twice"])
def test_an_assignment_directory_that_is_an_output_directory_is_refused(tmp_path, directory):
    assignment = open_course(tmp_path, {}, {f"{directory}/{name}": text for name, text in OUTPUT.items()})
    with pytest.raises(UsageError, match="also an output directory"):
        read_staff_files(assignment)


def test_grading_requirements_are_pinned_transitively_as_installed():
    assignment = get_assignment("polyfit")
    unpinnable = ["not-installed>=1", "scipy<1", "git+file:///course/tools"]
    settings = replace(assignment.settings, requirements=["Scikit_Learn>=1", "colorama; os_name == 'nt'", *unpinnable])
    lines = list_grading_requirements(replace(assignment, settings=settings))
    pins = [f"{name}=={version(name)}" for name in ("hypothesis", "numpy", "pluggy", "scikit-learn", "joblib")]
    assert {*pins, *unpinnable} <= set(lines)
    assert not any(line.startswith(("colorama", "dask", "mypy")) for line in lines)


def test_a_handout_caps_pytest_and_pins_hypothesis():
    lines = list_handout_requirements(get_assignment("polyfit"))
    major, minor = map(int, version("pytest").split(".")[:2])
    assert {f"pytest<{major}.{minor + 1},>={major}.{minor}", f"hypothesis=={version('hypothesis')}"} <= set(lines)
