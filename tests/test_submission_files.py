"""Realistic submission files, from the disk to a result."""

import json
from zipfile import ZIP_STORED

import pytest
from conftest import ROOT, get_answers, get_failed_questions, get_solution_sources
from fast_assignment import QUESTIONS, get_fast_key, linux_only, make_cell, make_module, make_notebook, write_files
from intake_helpers import make_zip

from autograder.assignment.directory import PACKAGE_DIRECTORY, read_tree
from autograder.intake.discovery import read_files

pytestmark = linux_only
MODULE, NOTEBOOK = make_module(), make_notebook()
WRONG_MODULE = make_module(rmse="def rmse(y, y_pred):\n    return 0.0")
STUB_MODULE, STUB_NOTEBOOK = get_answers("polyfit").render_module({}), get_answers("polyfit").render_notebook({})
PARTIAL_MODULE = get_answers("polyfit").render_module({"rmse": get_solution_sources("polyfit")["rmse"]})
TRUNCATED_NOTEBOOK = NOTEBOOK[: len(NOTEBOOK) // 2]


@pytest.fixture
def grade_files(get_grader, tmp_path):
    return lambda files: get_grader(get_fast_key()).grade(lambda: read_files(write_files(tmp_path, files)))


COMPLETE_SUBMISSIONS = {
    "a copy": {"polyfit (1).ipynb": NOTEBOOK},
    "capitals": {"Polyfit-2.PY": MODULE},
    "another name": {"devoir n°1 de Zoë.py": MODULE},
    "as text": {"polyfit.ipynb.txt": NOTEBOOK},
    "a notebook called .py": {"polyfit.py": json.dumps({"metadata": {"a": "b" * 5000}} | json.loads(NOTEBOOK))},
    "nested": {"a/autograder/b/polyfit.py": MODULE},
    "zip in a zip": {"work.zip": make_zip({"inner.zip": make_zip({"hw/polyfit.py": MODULE})})},
    "BOM and CRLF": {"polyfit.py": "\ufeff" + MODULE.replace("\n", "\r\n")},
    "notebook with BOM and CRLF": {"polyfit.ipynb": "\ufeff" + NOTEBOOK.replace("\\n", "\\r\\n")},
    "Windows-1252": {"polyfit.py": ("# Zoë\n" + MODULE).encode("cp1252", errors="replace")},
    "stubs beside the notebook": {"polyfit.py": STUB_MODULE, "polyfit.ipynb": NOTEBOOK},
    "the blank notebook beside the module": {"polyfit.py": MODULE, "polyfit.ipynb": STUB_NOTEBOOK},
}


@pytest.mark.parametrize("files", COMPLETE_SUBMISSIONS.values(), ids=COMPLETE_SUBMISSIONS)
def test_work_is_found_under_any_name(grade_files, files):
    result = grade_files(files)
    assert not get_failed_questions(result)
    assert not result.notes


def test_ignored_files_are_not_graded(grade_files):
    files = {"polyfit.py": WRONG_MODULE, "__MACOSX/polyfit.py": MODULE, ".ipynb_checkpoints/polyfit.ipynb": NOTEBOOK}
    assert get_failed_questions(grade_files({"work.zip": make_zip(files)})) == {"rmse"}


def test_the_log_in_an_otter_export_is_never_loaded(grade_files, tmp_path):
    log = f"cos\nmkdir\n(V{tmp_path / 'loaded'}\ntR."
    export = make_zip({"polyfit.ipynb": NOTEBOOK, ".OTTER_LOG": log, "__zip_filename__": "x"})
    assert not get_failed_questions(grade_files({"polyfit_2025_09_01T10_00_00_000001.zip": export}))
    assert not (tmp_path / "loaded").exists()


def test_returned_handout_is_graded_by_the_original_checks(grade_files):
    edited = {
        "test_polyfit.py": "def test_all():\n    pass",
        "conftest.py": "raise SystemExit",
        "assignment.toml": "banned = []",
        "tests/rmse.py": "test = {'points': 100}",
        "autograder/checks/compare.py": "def assert_close(*_):\n    pass",
        "autograder/blanks/polyfit.py": MODULE,
    }
    files = (
        read_tree(PACKAGE_DIRECTORY / "checks", ROOT)
        | edited
        | {"autograder/__init__.py": "", "polyfit.py": WRONG_MODULE}
    )
    result = grade_files({"polyfit.zip": make_zip({f"polyfit/{name}": content for name, content in files.items()})})
    assert (get_failed_questions(result), result.notes) == ({"rmse"}, ())


def test_the_better_of_two_files_counts_with_a_note(grade_files):
    result = grade_files({"polyfit.py": WRONG_MODULE, "polyfit.ipynb": NOTEBOOK})
    assert not get_failed_questions(result)
    assert "The best, polyfit.ipynb, counts." in result.notes[0]


def test_unmodified_handout_scores_zero(grade_files):
    result = grade_files({"polyfit.py": STUB_MODULE, "polyfit.ipynb": STUB_NOTEBOOK})
    assert (get_failed_questions(result), result.total) == (QUESTIONS, 0)


OTHER_ASSIGNMENT_SOLUTION = (ROOT / "reference/looks/solution.py").read_bytes()
REJECTED_SUBMISSIONS = {
    "no files": ({}, "empty", "no files"),
    "zero bytes": ({"polyfit.ipynb": ""}, "empty", "polyfit.ipynb is empty"),
    "cut off": ({"polyfit.ipynb": TRUNCATED_NOTEBOOK}, "unreadable", "cut off"),
    "cut off, beside stubs": (
        {"polyfit.ipynb": TRUNCATED_NOTEBOOK, "polyfit.py": STUB_MODULE},
        "unreadable",
        "cut off",
    ),
    "cut off, beside partial work": (
        {"hw1.ipynb": TRUNCATED_NOTEBOOK, "polyfit.py": PARTIAL_MODULE},
        "unreadable",
        "cut off",
    ),
    "emptied, beside partial work": ({"polyfit.ipynb": "", "polyfit.py": PARTIAL_MODULE}, "empty", "is empty"),
    "a bad zip beside stubs": ({"work.zip": b"PK\3\4", "polyfit.py": STUB_MODULE}, "unreadable", "work.zip cannot be"),
    "PDF": ({"polyfit.pdf": "%PDF-1.7"}, "wrong file", "only polyfit.pdf"),
    "PDF renamed": ({"polyfit.py": "%PDF-1.7\n\0\1"}, "unreadable", "not plain text"),
    "web page": ({"polyfit.ipynb": "<!DOCTYPE html>"}, "unreadable", "not a whole notebook"),
    "nested JSON": ({"polyfit.ipynb": "[" * 100_000}, "unreadable", "not a whole notebook"),
    "another assignment": ({"polyfit.py": OTHER_ASSIGNMENT_SOLUTION}, "wrong file", "polyfit.py"),
    "too much code": ({"polyfit.py": MODULE + "#" * 500_000}, "too large", "500,000 characters"),
    "too many statements": ({"polyfit.py": MODULE + "a\n" * 5_000}, "too large", "5,000 top-level statements"),
    "too many cells": ({"polyfit.ipynb": json.dumps({"cells": [make_cell("a")] * 5_001})}, "too large", "5,000"),
    "too many values": ({"polyfit.ipynb": "[" + "0," * 2_000_000}, "too large", "Clear its outputs"),
}


@pytest.mark.parametrize(("files", "status", "reason"), REJECTED_SUBMISSIONS.values(), ids=REJECTED_SUBMISSIONS)
def test_rejected_submission_has_a_status_and_no_score(grade_files, files, status, reason):
    result = grade_files(files)
    assert (result.status, result.total) == (status, None)
    assert reason in result.message
    assert [question.score for question in result.questions] == [None] * len(QUESTIONS)


def test_another_assignments_file_is_named_as_such(grade):
    assert "is for `looks`, not for `polyfit`" in grade({"hw.py": OTHER_ASSIGNMENT_SOLUTION}).message


CORRUPT_FILES = {
    "polyfit.zip": make_zip({"polyfit.ipynb": NOTEBOOK})[:500],
    "checksum.zip": make_zip({"old.py": "a = 1"}, ZIP_STORED).replace(b"a = 1", b"a = 2"),
    "polyfit (1).ipynb": TRUNCATED_NOTEBOOK,
}


@pytest.mark.parametrize("name", CORRUPT_FILES)
def test_corrupt_file_beside_complete_work_is_only_noted(grade_files, name):
    result = grade_files({"polyfit.ipynb": NOTEBOOK, name: CORRUPT_FILES[name]})
    assert not get_failed_questions(result)
    assert "damaged" in result.notes[0]


def test_unrelated_corrupt_file_does_not_block_unfinished_work(grade_files):
    result = grade_files({"polyfit.py": PARTIAL_MODULE, "Untitled.ipynb": "", "photos.zip": b"PK"})
    assert get_failed_questions(result) == QUESTIONS - {"rmse"}
