"""When a name is missing, or is not the definition that the student meant, the message names the cause."""

import json
import sys

import pytest
from conftest import get_failed_questions, get_solution_sources
from fast_assignment import (
    get_failure_message,
    get_fast_key,
    linux_only,
    make_cell,
    make_grade_function,
    make_module,
    make_notebook,
    prepend_to_solution,
)

from autograder.submission import versions

pytestmark = linux_only
RMSE = get_solution_sources("polyfit")["rmse"]
STUB = "def rmse(y, y_pred):\n    raise NotImplementedError"
WRONG_RMSE = "def rmse(y, y_pred):\n    return 0.0"
RUNNING = f"Python {sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture
def grade(get_grader):
    return make_grade_function(get_grader(get_fast_key()))


def make_files(*cells, version=None):
    metadata = {"language_info": {"name": "python", "version": version}}
    cells = [make_cell(cell) if isinstance(cell, str) else cell for cell in ("import numpy as np", *cells)]
    return {"polyfit.ipynb": json.dumps({"cells": cells, "metadata": metadata})}


def get_first_failure(result):
    return next(question for question in result.questions if question.id == "rmse").first_failure


def test_later_redefinition_is_named(grade):
    message = get_failure_message(grade(make_files(RMSE, f"x = 1\n{WRONG_RMSE}")), "rmse")
    assert "`rmse` is defined at line 1 of cell 2, and again at line 2 of cell 3." in message


@pytest.mark.parametrize("cells", [(WRONG_RMSE, WRONG_RMSE), (STUB, WRONG_RMSE), (WRONG_RMSE, f"1 / 0\n{RMSE}")])
def test_copy_stub_or_skipped_definition_is_no_redefinition(grade, cells):
    assert "again" not in get_failure_message(grade(make_files(*cells)), "rmse")


@pytest.mark.parametrize("stub", ["", STUB])
@pytest.mark.parametrize(
    ("cell", "advice"),
    [
        (make_cell(RMSE, "markdown"), "Your `rmse` is in cell 3, which is a text cell"),
        (make_cell(RMSE, "raw"), "Your `rmse` is in cell 3, which is a text cell"),
        (RMSE.replace("def rmse", "def RMSE"), "Is `RMSE` meant to have the name `rmse`?"),
        (RMSE.replace("def rmse", "def rsme"), "Is `rsme` meant to have the name `rmse`?"),
    ],
    ids=["markdown", "raw", "case", "transposed"],
)
def test_misplaced_answer_is_a_failed_attempt(grade, stub, cell, advice):
    result = grade(make_files(stub, cell))
    failure = get_first_failure(result)
    assert (result.status, failure.outcome) == ("graded", "failed")
    assert advice in failure.message


def test_untouched_handout_is_not_started(grade):
    result = grade({"polyfit.ipynb": make_notebook(rmse=STUB, end=["rmse_values = []"])})
    assert get_first_failure(result).outcome == "not started"


@pytest.mark.parametrize(
    "statement", ["from helpers import *", "from helpers import rmse", f"from helpers import *\n{STUB}"]
)
@pytest.mark.parametrize(
    ("helpers", "cause"),
    [
        ("\ndef rmse(y, y_pred)\n    return 0", "line 2: expected ':'"),
        ("import no_such_package\n@no_such_package.jit\ndef rmse(y, y_pred): return 0", "line 1 of helpers.py"),
        ("import no_such_package as lib\ndef rmse(y, y_pred): return lib.rmse(y)", "line 1 of helpers.py"),
    ],
    ids=["syntax", "decorator", "global"],
)
def test_helper_modules_own_error_is_named(grade, statement, helpers, cause):
    files = {"polyfit.py": make_module(rmse=statement), "helpers.py": helpers}
    message = get_failure_message(grade(files), "rmse")
    assert "helpers.py" in message
    assert cause in message


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print 'x'", "This looks like Python 2, which is too old"),
        ("for i in xrange(3): pass", "`xrange` was removed in Python 3.0"),
        ("{}.has_key(1)", "`dict.has_key` was removed in Python 3.0"),
        ("from collections import Mapping", "`collections.Mapping` was removed in Python 3.10"),
        ("import distutils.util", "`distutils` was removed in Python 3.12"),
    ],
)
def test_code_that_is_too_old_is_named(grade, code, expected):
    top = "import sys; sys.meta_path[:] = [f for f in sys.meta_path if 'Distutils' not in repr(f)]"  # setuptools' shim
    message = get_failure_message(grade(make_module(top=top, make_data=prepend_to_solution(code))))
    assert expected in message
    assert RUNNING in message


@pytest.mark.parametrize("source", ["def rmse(y, y_pred):\n    return y ?? y_pred", "from math import rmse"])
def test_notebook_from_a_newer_python_is_named(grade, source):
    message = get_failure_message(grade(make_files(source, version="3.99.0")), "rmse")
    assert f"written with Python 3.99, so this code may be too new: it is run with {RUNNING}." in message
    assert "too new" not in get_failure_message(grade(make_files(source, version="3.12.0")), "rmse")


@pytest.mark.parametrize(("text", "version"), [("lazy import json", "3.15"), ("x = t'{y}'", "3.14")])
def test_new_syntax_is_named_in_a_local_check_on_an_older_python(monkeypatch, text, version):
    monkeypatch.setattr(versions, "RUNNING_VERSION", (3, 12))
    assert f"needs Python {version}, which is too new" in versions.describe_syntax_version(text)


def test_value_of_a_shell_command_is_refused_by_name(grade):
    result = grade({"polyfit.ipynb": make_notebook(top=["files = !ls"], make_data=prepend_to_solution("files"))})
    assert get_failed_questions(result) == {"make_data"}
    assert "shell commands are not run" in get_failure_message(result)
