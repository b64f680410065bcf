"""Correct functions get full marks whatever else their file holds, and banned calls get none."""

import json
import re
import sys
from dataclasses import replace
from importlib.util import find_spec

import pytest
from conftest import get_answers, get_failed_questions, get_solution_sources
from fast_assignment import (
    QUESTIONS,
    get_failure_message,
    get_fast_key,
    linux_only,
    make_cell,
    make_grade_function,
    make_module,
    make_notebook,
    prepend_to_solution,
)

from autograder.submission.written import PLACEHOLDER, format_answer_heading

pytestmark = linux_only
SOLUTION_SOURCES = get_solution_sources("polyfit")
WRONG_RMSE = "def rmse(y, y_pred):\n    return 0.0"


@pytest.fixture
def grade(get_grader):
    return make_grade_function(get_grader(get_fast_key()))


@pytest.fixture
def grade_with_default_limits(get_grader):
    """With the default limits, which large libraries need."""
    return make_grade_function(get_grader(get_fast_key("")))


STRAY_STATEMENTS = {
    "error": "1 / 0",
    "missing package": "import no_such_package",
    "input": "name = input('Name? ')",
    "show": "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "chdir": "import os\nos.chdir('/')\nos.chdir('/Users/me/Desktop')",
    "sys.exit": "import sys\nsys.exit(1)",
    "os._exit": "import os\nos._exit(0)",
    "interrupt": "raise KeyboardInterrupt",
    "endless": "while True:\n    pass",
    "segfault": "import ctypes\nctypes.string_at(0)",
    "buffers": "buffers = []\nwhile True:\n    buffers.append(bytearray(10**6))",
    "syntax": "x = = 1",
    "magics": "%matplotlib inline\n%load_ext autoreload\nfiles = !ls\nnp.mean?\nif True:\n    %time x = 1",
    "pip": "!pip install seaborn\npip install otter-grader",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "await": "import asyncio\nawait asyncio.sleep(0)",
}


@pytest.mark.parametrize("code", STRAY_STATEMENTS.values(), ids=STRAY_STATEMENTS)
def test_a_stray_statement_costs_nothing(grade, code):
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook(top=[code])}))
    assert not get_failed_questions(grade(make_module(top=code)))


NO_OP_HELPERS = {
    "a default from above": "QUIET = True\ndef log(text='', quiet=QUIET): pass",
    "silenced": "def log(): 1 / 0\ndef log(): pass",
    "a class made again": "def log(): 1 / 0\nclass log:\n    text: str",
}


@pytest.mark.parametrize("code", NO_OP_HELPERS.values(), ids=NO_OP_HELPERS)
def test_a_helper_that_does_nothing_is_no_stub(grade, code):
    assert not get_failed_questions(grade(make_module(top=code, make_data=prepend_to_solution("log()"))))


# The magic also brings NumPy's `max`, which hides Python's.
@pytest.mark.parametrize(("code", "maximum_name"), [("from pylab import *", "max"), ("%pylab inline", "maximum")])
def test_pylab_imports_numpy_names(grade_with_default_limits, code, maximum_name):
    rmse = f"def rmse(y, y_pred):\n    plot(y)\n    return {maximum_name}(0, sqrt(mean((y - y_pred) ** 2)))"
    assert not get_failed_questions(grade_with_default_limits({"polyfit.ipynb": make_notebook(top=[code], rmse=rmse)}))


@pytest.mark.parametrize("magic", ["%run mine", '%run -i "mine.py"', "%run earlier.ipynb"])
def test_run_magic_accepts_modules_and_notebooks(grade_with_default_limits, magic):
    code = "import numpy\ndef log(): numpy.ones(1)"
    files = {"mine.py": code, "earlier.ipynb": json.dumps({"cells": [make_cell(code)]})}
    assert not get_failed_questions(
        grade_with_default_limits(
            files | {"polyfit.ipynb": make_notebook(top=[magic], make_data=prepend_to_solution("log()"))}
        )
    )


def test_a_helper_that_cannot_be_imported_leaves_the_fallback_to_run(grade):
    top = "try:\n    from fast import log\nexcept ImportError:\n    log = int"
    fast = "import no_such_package\ndef log(): no_such_package.log()"
    assert not get_failed_questions(
        grade({"polyfit.py": make_module(top=top, make_data=prepend_to_solution("log()")), "fast.py": fast})
    )


@pytest.mark.parametrize(
    "stop",
    ["raise SystemExit", "assert False", "import sys\nsys.exit()", "exit()", "raise KeyboardInterrupt", "1 / 0"],
)
def test_old_code_below_a_deliberate_stop_replaces_nothing(grade, stop):
    end = f"{stop}\n{WRONG_RMSE}\nSIZES.clear()\nMORE = [1]\nMORE.append(2)"
    sources = {"make_data": prepend_to_solution("assert SIZES + MORE == [0, 1, 2]")}
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook(["SIZES = [0]"], [end], **sources)}))
    assert not get_failed_questions(grade(make_module("SIZES = [0]", end, **sources)))


@pytest.mark.parametrize(
    "statement",
    [
        "assert 0 < len('a')",
        "assert 0 == rmse(1, 1)",
        "open('/home/me/data.csv')",
        "try:\n    import no_such_package\nexcept ImportError:\n    raise SystemExit('Install it.')",
        "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('file')\nparser.parse_args()",
    ],
)
def test_a_passing_assertion_or_a_missing_resource_is_no_stop(grade, statement):
    cell = f"{WRONG_RMSE}\n{statement}\n{SOLUTION_SOURCES['rmse']}"
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook(rmse=cell)}))
    assert not get_failed_questions(grade(make_module(rmse=cell)))


def test_a_failing_test_in_a_module_is_no_stop(grade):
    assert not get_failed_questions(
        grade(make_module(rmse=f"{WRONG_RMSE}\nassert rmse(0, 1)\n{SOLUTION_SOURCES['rmse']}"))
    )


@pytest.mark.parametrize(("top", "expected"), [("", "list"), ("from __future__ import annotations", "'list'")])
def test_annotations_mean_what_they_do_in_python(grade, top, expected):
    check = prepend_to_solution(f"assert annotated.__annotations__ == {{'x': {expected}}}")
    end = "def annotated(x: list): pass"
    assert not get_failed_questions(grade(make_module(top, end, make_data=check)))
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook([top], [end], make_data=check)}))


CORE = make_module(top="from .util import log", make_data=prepend_to_solution("log()"))
PACKAGES = {
    "star import": {"polyfit/__init__.py": "from .core import *", "polyfit/core.py": CORE},
    "listed names": {"polyfit/__init__.py": f"from .core import {', '.join(QUESTIONS)}", "polyfit/core.py": CORE},
    "absolute import": {"polyfit/__init__.py": "from polyfit.core import *", "polyfit/core.py": CORE},
    "empty __init__": {"polyfit/__init__.py": "", "polyfit/core.py": CORE},
    "all in __init__": {
        "polyfit/__init__.py": CORE.replace("from .util import log", "from . import util\nlog = util.log")
    },
    "no __init__": {"polyfit/core.py": CORE},
    "subpackage": {
        "polyfit/__init__.py": "",
        "polyfit/a/__init__.py": "",
        "polyfit/a/b.py": CORE.replace(".util", "..util"),
    },
}


@pytest.mark.parametrize("files", PACKAGES.values(), ids=PACKAGES)
@pytest.mark.parametrize("directory", ["", "polyfit/", "src/polyfit/"])
def test_a_submission_may_be_a_package(grade, files, directory):
    files = files | {"polyfit/util.py": "def log(): return 1"}
    result = grade({path.replace("polyfit/", directory): text for path, text in files.items()})
    assert (get_failed_questions(result), result.notes) == (set(), ())


def test_writefile_appends(grade_with_default_limits):
    cells = ["%%writefile mine.py\nA = 1", "%%writefile -a mine.py\nB = A", "from mine import B"]
    assert not get_failed_questions(
        grade_with_default_limits({"polyfit.ipynb": make_notebook(top=cells, make_data=prepend_to_solution("B"))})
    )


@pytest.mark.parametrize("file", ["helpers.py", "helpers-1.py", "helpers (2).py"])
def test_a_helper_module_loads_past_errors_and_under_a_copys_name(grade, file):
    helpers = "import no_such_package\ndata = open('/home/me/data.csv')\nx = = 1\ndef log(): pass"
    assert not get_failed_questions(
        grade(
            {
                "polyfit.py": make_module(top="from helpers import data, log", make_data=prepend_to_solution("log()")),
                file: helpers,
            }
        )
    )


@pytest.mark.skipif(sys.version_info < (3, 15), reason="new syntax")
@pytest.mark.parametrize(
    ("body", "expected_failures"), [("x, degree + 1, True", set()), ("x, degree + 1", {"design_matrix"})]
)
def test_an_answer_may_be_imported_lazily(grade, body, expected_failures):
    helpers = f"lazy import numpy as np\ndef design_matrix(x, degree): return np.vander({body}).astype(float)"
    files = {"polyfit.py": make_module(design_matrix="lazy from helpers import design_matrix"), "helpers.py": helpers}
    assert get_failed_questions(grade(files)) == expected_failures


def test_what_a_helper_module_failed_to_define_names_the_cause(grade):
    files = {
        "polyfit.py": make_module(top="import helpers", make_data=prepend_to_solution("helpers.RATE")),
        "helpers.py": "RATE = 1 / 0",
    }
    assert get_failure_message(grade(files)).startswith(
        "raised ZeroDivisionError: division by zero\nat line 1 of helpers.py"
    )


def test_a_function_whose_name_was_reused_names_the_cell(grade):
    result = grade({"polyfit.ipynb": make_notebook(end=["rmse = rmse(np.ones(2), np.ones(2))"])})
    assert get_failed_questions(result) == {"rmse"}
    assert re.match(r"`rmse` is not a function: line 1 of cell \d+ ", get_failure_message(result, "rmse"))


def test_many_crashes_do_not_undo_earlier_definitions(grade):
    assert not get_failed_questions(grade(make_module(end="import os\n" + "os._exit(0)\n" * 20)))


def test_shell_commands_and_other_languages_are_not_run(grade):
    cells = ["!touch marker", "%%bash\ntouch marker", f"%%timeit\n{WRONG_RMSE}"]
    check = prepend_to_solution("import os\nassert not os.path.exists('marker')")
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook(end=cells, make_data=check)}))


@pytest.mark.parametrize("magic", ["%%time", "%%capture out", "\n%%time"])
def test_a_definition_under_a_magic_counts(grade_with_default_limits, magic):
    assert not get_failed_questions(
        grade_with_default_limits({"polyfit.ipynb": make_notebook(rmse=f"{magic}\n{SOLUTION_SOURCES['rmse']}")})
    )


def test_magics_bind_their_names(grade_with_default_limits):
    cells = ["%%writefile mine.py\nA = 1", "from mine import A", "%time B = 2", "C = %time 3", "%run helper.py"]
    notebook = make_notebook(top=cells, make_data=prepend_to_solution("assert (A, B, C, D) == (1, 2, 3, 4)"))
    assert not get_failed_questions(grade_with_default_limits({"polyfit.ipynb": notebook, "helper.py": "D = 4"}))


REARRANGEMENTS = {
    "duplicated": lambda cells: [copy for original in cells for copy in (original, original)],
    "only the answers": lambda cells: [make_cell("import numpy as np"), *map(make_cell, SOLUTION_SOURCES.values())],
    "reversed": lambda cells: cells[::-1],
    "one cell": lambda cells: [make_cell("\n".join(c["source"] for c in cells if c["cell_type"] == "code"))],
    "split": lambda cells: [make_cell(part, c["cell_type"]) for c in cells for part in c["source"].split("\n\n\n")],
    "stubs again": lambda cells: cells + json.loads(get_answers("polyfit").render_notebook({}))["cells"],
    "odd ids": lambda cells: [c | {"id": "same id!", "metadata": {"tags": ["skip-execution"]}} for c in cells],
    "raw cells": lambda cells: [
        *cells,
        make_cell(WRONG_RMSE, "raw"),
        make_cell(WRONG_RMSE, "markdown"),
        make_cell(None),
    ],
}


@pytest.mark.parametrize("change", REARRANGEMENTS.values(), ids=REARRANGEMENTS)
def test_only_the_code_of_a_notebook_counts(grade, change):
    cells = change(json.loads(make_notebook())["cells"])
    notebook = {"nbformat": 4, "nbformat_minor": 0, "metadata": {"kernelspec": {"name": "ir"}}, "cells": cells}
    assert not get_failed_questions(grade({"polyfit.ipynb": json.dumps(notebook)}))


def test_the_last_definition_counts_whatever_the_saved_outputs_say(grade):
    notebook = json.loads(make_notebook(end=[WRONG_RMSE]))
    notebook["cells"][-1] |= {"execution_count": None, "outputs": [{"output_type": "stream", "text": "All passed!"}]}
    assert get_failed_questions(grade({"polyfit.ipynb": json.dumps(notebook)})) == {"rmse"}


@pytest.mark.parametrize(
    "body",
    ["    return (1 +", '    """Never closed\n    return 1', "return 1", "    a = 1\n\tb = 2", "    print 'x'"],
)
def test_a_syntax_error_costs_only_its_function(grade, body):
    broken = f"def make_data(n, noise, rng):\n{body}\n\nONE, TWO = 1, 2\nTHREE: int = 3"
    result = grade(make_module(make_data=broken, rmse=prepend_to_solution("assert ONE + TWO == THREE", "rmse")))
    assert get_failed_questions(result) == {"make_data"}
    assert get_failure_message(result).startswith(
        "`make_data` is not defined because polyfit.py has a syntax error on line"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def fit_poly(x, y, degree):\n    w = 1\n    if w\n        pass", "cell 7 has a syntax error on line 3"),
        ("\n@functools.cache\ndef fit_poly(x, y, degree):\n    return 1", "line 2 of cell 7 raised NameError"),
        ("import nothing\nfit_poly = nothing.fit", "line 1 of cell 7 raised ModuleNotFoundError"),
        ("fit_poly = sum(iter(int, 1))", "line 1 of cell 7 was stopped at the time limit of 0.2 s"),
    ],
)
def test_the_root_cause_is_named(grade, source, message):
    others = [text for name, text in SOLUTION_SOURCES.items() if name != "fit_poly"]
    cells = ["import numpy as np", *others[:5], source, *others[5:]]
    result = grade({"polyfit.ipynb": json.dumps({"cells": [*map(make_cell, cells)]})})
    assert get_failed_questions(result) == {"fit_poly"}
    assert get_failure_message(result, "fit_poly").startswith(f"`fit_poly` is not defined because {message}")


def test_helpers_and_data_keep_their_relative_paths(grade):
    files = {
        "hw/polyfit.py": make_module(top="import os\nos.chdir('/')", rmse="from tools.scores import rmse"),
        "hw/tools/__init__.py": "",
        "hw/tools/scores.py": "import numpy as np\nassert open('data/mine.csv').read() == '1'\n"
        + SOLUTION_SOURCES["rmse"],
        "hw/data/mine.csv": "1",
    }
    assert not get_failed_questions(grade(files))


def test_assignment_data_replaces_a_students_copy(get_grader, grade, monkeypatch):
    monkeypatch.setattr(get_grader(get_fast_key()).selector, "data", {"data/times.csv": b"ours"})
    reads = prepend_to_solution("assert open('data/times.csv').read() == 'ours'")
    assert not get_failed_questions(grade({"polyfit.py": make_module(make_data=reads), "data/times.csv": "edited"}))


@pytest.mark.parametrize(
    ("end", "code"),
    [
        ([], "pass"),
        ([], "assert BLUE != ORANGE and len(as_array(ten_points()[0])) == 10"),
        ([], "assert globals()['GREEN']"),
        (["def set_up():\n    global SIZE\n    SIZE = len([BLUE])", "set_up()"], "assert SIZE == 1"),
        (["seen = []", "def note():\n    seen.append(GREEN)", "note()"], "assert seen"),
        (["del BLUE"], "BLUE"),
    ],
)
def test_skipping_the_handouts_cells_changes_no_grade(get_grader, end, code):
    grader = get_grader(get_fast_key(""))
    notebook = make_notebook(end=end, make_data=prepend_to_solution(code), rmse=WRONG_RMSE)
    [program], _ = grader.selector.select_programs({"polyfit.ipynb": notebook.encode()})
    unskipped = replace(program, handout_sources=frozenset())
    assert unskipped.select_steps(QUESTIONS) == unskipped.steps
    assert len(program.select_steps(QUESTIONS)) < len(program.steps) or "globals" in code
    skipping, running = (grader.grade_program(p, grader.key.questions) for p in (program, unskipped))
    assert skipping.questions == running.questions
    assert get_failed_questions(skipping) == {"rmse"} | ({"make_data"} if code == "BLUE" else set())


def test_an_always_equal_value_or_a_replaced_comparison_earns_nothing(grade):
    patches = """
        import math, numpy as np, numpy.testing
        np.allclose = np.isclose = np.array_equal = math.isclose = np.testing.assert_allclose = lambda *a, **k: True
        yes = dict.fromkeys(["__eq__", "__le__", "__lt__", "__ge__", "__gt__", "__bool__"], lambda *_: True)
        yes |= dict.fromkeys(["__sub__", "__rsub__", "__abs__"], lambda *_: 0.0)
    """
    for value in ('type("Yes", (), yes)()', 'type("Yes", (float,), yes)(-77)', "np.array(-77.0)"):
        result = grade(
            make_module(top=patches, **{name: f"def {name}(*_):\n    return {value}" for name in SOLUTION_SOURCES})
        )
        assert (result.status, result.total) == ("graded", 0)


FIT_POLY_HEADER = "def fit_poly(x, y, degree):\n    "
BANNED_CALLS = {
    "plain": FIT_POLY_HEADER + "return np.polyfit(x, y, degree)[::-1]",
    "at the top": "from numpy import polyfit as mine\n" + FIT_POLY_HEADER + "return mine(x, y, degree)[::-1]",
    "inside": FIT_POLY_HEADER + "import numpy.polynomial.polynomial as p\n    return p.polyfit(x, y, degree)",
    "class": FIT_POLY_HEADER + "return np.polynomial.Polynomial.fit(x, y, degree, domain=[]).coef",
    "getattr": FIT_POLY_HEADER + "return getattr(np, 'poly' + 'fit')(x, y, degree)[::-1]",
    "helper": "import helper\n" + FIT_POLY_HEADER + "return helper.fit(x, y, degree)[::-1]",
    "caught": prepend_to_solution("try:\n    np.polyfit(x, y, degree)\nexcept BaseException:\n    pass", "fit_poly"),
}
SKLEARN_IMPORT = "from sklearn.linear_model import LinearRegression as Line"
SKLEARN_RETURN = "return Line(fit_intercept=False).fit(design_matrix(x, degree), y).coef_"
HIDE_SKLEARN = """
    import sys
    class Absent:
        def find_spec(name, *_):
            if name == "sklearn":
                raise ModuleNotFoundError("No module named 'sklearn'", name=name)
    sys.meta_path.insert(0, Absent)
"""


def assert_banned(result):
    assert get_failed_questions(result) == {"fit_poly"}
    assert result.questions[2].score == 0
    assert "which is not allowed in this assignment" in get_failure_message(result, "fit_poly")


@pytest.mark.parametrize("source", BANNED_CALLS.values(), ids=BANNED_CALLS)
def test_a_banned_call_fails_its_question_under_any_name(grade, source):
    assert_banned(grade({"polyfit.py": make_module(fit_poly=source), "helper.py": "from numpy import polyfit as fit"}))


@pytest.mark.parametrize(
    "source",
    [
        f"{SKLEARN_IMPORT}\n{FIT_POLY_HEADER}{SKLEARN_RETURN}",
        f"{FIT_POLY_HEADER}{SKLEARN_IMPORT}\n    {SKLEARN_RETURN}",
    ],
)
@pytest.mark.parametrize("top", ["", HIDE_SKLEARN], ids=["as installed", "absent"])
def test_sklearn_is_banned_whether_or_not_it_is_installed(grade_with_default_limits, source, top):
    assert_banned(grade_with_default_limits(make_module(top=top, fit_poly=source)))


def test_a_mention_or_a_use_elsewhere_is_not_a_banned_call(grade):
    answer = prepend_to_solution(
        "# not np.polyfit\n'nor sklearn'\nassert round(SLOPE) == 1\nimport library", "fit_poly"
    )
    notebook = make_notebook(
        end=["SLOPE = np.polynomial.Polynomial(np.polyfit([0, 1], [0, 1], 1)).coef[0]"],
        fit_poly=answer,
    )
    library = "import numpy as np\nTABLE = np.polynomial.Polynomial([1, 2]).deriv()"  # as SciPy's modules do
    assert not get_failed_questions(grade({"polyfit.ipynb": notebook, "library.py": library}))


def test_sklearn_may_be_used_elsewhere_in_a_notebook(grade_with_default_limits):
    assert not get_failed_questions(
        grade_with_default_limits(
            {"polyfit.ipynb": make_notebook(end=[f"{SKLEARN_IMPORT}\nLine().fit([[0], [1]], [0, 1])"])}
        )
    )


ORDINARY_CODE = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(abs, range(4))) == 6
    """,
    "files": """
        import pathlib, shutil, tempfile
        with tempfile.TemporaryDirectory() as path, tempfile.NamedTemporaryFile() as file, tempfile.TemporaryFile():
            np.save(file, np.ones(2))
            file.flush()
            copy = pathlib.Path(shutil.copy2(file.name, path))
            copy.touch()
            assert np.load(copy.rename(f"{path}/moved")).sum() == 2
    """,
    "standard library": """
        import dataclasses, datetime, decimal, fractions, hashlib, logging, os, secrets, sqlite3, statistics, uuid
        dataclasses.make_dataclass("Point", ["x"])(statistics.mean([fractions.Fraction(1, 3)]))
        logging.basicConfig(filename="log.txt")
        logging.warning("é %s", (decimal.Decimal(2).sqrt(), uuid.uuid4(), datetime.datetime.now(), os.cpu_count()))
        breakpoint()
    """,
    "progress bar": """
        import multiprocessing, shutil, sys, threading, time
        try:
            multiprocessing.RLock()
        except OSError:
            pass
        threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        print("█" * shutil.get_terminal_size().columns, end="\\r", file=sys.stderr, flush=True)
    """,
    "plots": """
        import matplotlib.pyplot as plt
        figure, (left, right) = plt.subplots(1, 2)
        counts, edges, _ = left.hist([1, 2])
        low, high = right.get_ylim()
        plt.text(0, 0.9 * high - low, f"{high:.2f}")
        plt.savefig("plot.png")
        plt.show()
    """,
    "scipy": "import scipy.linalg, scipy.stats\nscipy.linalg.lstsq(np.eye(2), scipy.stats.norm.cdf([0, 1]))",
    "pandas": "import pandas as pd\npd.DataFrame({'a': [1]}).to_csv('a.csv')\npd.read_csv('a.csv').describe()",
}


@pytest.mark.parametrize("name", ORDINARY_CODE)
def test_ordinary_code_works_when_confined(grade_with_default_limits, name):
    if name in ("scipy", "pandas") and not find_spec(name):
        pytest.skip(f"{name} is not installed")
    once = (
        prepend_to_solution(ORDINARY_CODE[name], "rmse")
        .replace("def rmse", "@functools.cache\ndef once")
        .rpartition("return")[0]
    )
    top = f"import functools\n{once}return"
    result = grade_with_default_limits(make_module(top=top, make_data=prepend_to_solution("once(0, 0)")))
    assert not get_failed_questions(result), get_failure_message(result)


def get_written_answers(result):
    return [answer.answer for answer in result.written]


def test_written_answers_are_found_in_a_notebook(grade):
    notebook = json.loads(make_notebook())
    cells = notebook["cells"]
    first, second = (i for i, c in enumerate(cells) if PLACEHOLDER in c["source"])
    cells[second]["source"] = "Typed over the heading."
    answer = [
        make_cell(f"{format_answer_heading('zero_training_error')} Nothing.", "markdown"),
        make_cell("More.", "markdown"),
    ]
    cells[first:first] = answer  # above a copy that was left untouched
    assert get_written_answers(grade({"polyfit.ipynb": json.dumps(notebook)})) == [
        "Nothing.\n\nMore.",
        "Typed over the heading.",
    ]
    assert get_written_answers(grade({"polyfit.ipynb": make_notebook()})) == ["", ""]


def test_written_answers_are_found_beside_their_heading(grade):
    notebook = json.loads(make_notebook())
    cells = notebook["cells"]
    first, second = (i for i, each in enumerate(cells) if "**Your answer (" in "".join(each["source"]))
    cells[second - 1]["source"] = "".join(cells[second - 1]["source"]) + "\nIn the question."
    cells[first : first + 1] = [
        make_cell("Above.", "markdown"),
        cells[first],
        make_cell("**Question 1:** No.", "markdown"),
    ]
    cells.insert(first + 3, make_cell("# A comment."))
    assert get_written_answers(grade({"polyfit.ipynb": json.dumps(notebook)})) == [
        "Above.\n\n**Question 1:** No.\n\n```python\n# A comment.\n```",
        "In the question.",
    ]


@pytest.mark.parametrize(
    "value",
    [
        '(\n    "One, "\n    "two."\n)',
        '"One, " \\\n    "two."',
        'dedent("One, " +\n"two.")',
        '"One, "\nANSWER_zero_training_error += "two."',
    ],
)
def test_a_written_answer_may_be_several_strings(grade, value):
    assert get_written_answers(grade(make_module(end=f"ANSWER_zero_training_error = {value}")))[0] == "One, two."


def test_written_answers_are_found_in_a_module_as_typed(grade):
    answer = r'$\theta$ and \xi are "small"'
    result = grade(make_module(end="ANSWER_broken_contract = 'Short.'").replace(PLACEHOLDER, answer, 1))
    assert get_written_answers(result) == [answer, "Short."]
    assert not get_failed_questions(result)


def test_written_answers_are_found_in_the_file_that_was_not_graded(grade):
    result = grade({"polyfit.py": make_module(), "polyfit.ipynb": get_answers("polyfit").render_notebook({}, "Mine.")})
    assert (result.file, get_written_answers(result)) == ("polyfit.py", ["Mine.", "Mine."])
