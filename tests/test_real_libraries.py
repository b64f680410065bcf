"""Student code gets the real plotting libraries, at a cost that does not depend on how often it draws."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from conftest import get_assignment, get_failed_questions
from fast_assignment import (
    get_failure_message,
    get_fast_key,
    linux_only,
    make_grade_function,
    make_module,
    make_notebook,
    prepend_to_solution,
)

from autograder.sandbox.preload import PreloadSelector
from autograder.submission.program import read_program

PYPLOT = "import matplotlib.pyplot as plt"
PLOTS = {
    "colormap": "assert len([*zip(range(3), plt.cm.viridis(np.linspace(0, 1, 3)))]) == 3",
    "histogram": "assert list(plt.hist([1, 2, 2], bins=2)[0]) == [1, 2]",
    "a call starts without figures": "assert not plt.get_fignums()\nplt.plot([1])",
    "show closes figures": "plt.plot([1])\nplt.show()\nplt.plot([2])\nassert len(plt.gca().lines) == 1",
    "pandas": "import pandas as pd\nassert len(pd.DataFrame({'a': [1, 2]}).plot().lines) == 1",
    "seaborn": pytest.param(
        "import seaborn as sns\nassert sns.histplot([1, 2], bins=2).get_title() == ''", marks=pytest.mark.slow
    ),
}


@linux_only
@pytest.mark.parametrize("code", PLOTS.values(), ids=PLOTS)
def test_plotting_calls_return_real_values(get_grader, code):
    notebook = make_notebook(end=[f"{PYPLOT}\nplt.plot([0])"], fit_ridge=prepend_to_solution(code, "fit_ridge"))
    result = make_grade_function(get_grader(get_fast_key("")))({"polyfit.ipynb": notebook})
    assert not get_failed_questions(result), get_failure_message(result, "fit_ridge")


@linux_only
def test_otter_is_inert_and_not_imported(get_grader):
    cell = "import otter\nchecker = otter.Notebook('a.ipynb')\nif True:\n    RESULT = checker.check('q')\n    DONE = 1"
    check = prepend_to_solution("import sys\nassert DONE and RESULT is None and 'otter.check' not in sys.modules")
    grade = make_grade_function(get_grader(get_fast_key()))
    assert not get_failed_questions(grade({"polyfit.ipynb": make_notebook(end=[cell], make_data=check)}))


@pytest.mark.parametrize(
    ("source", "helper", "expected"),
    [
        ("import json  # not matplotlib", "", set()),
        ("def f():\n    from matplotlib import cm", "", {"matplotlib", "matplotlib.pyplot"}),
        ("import helper", "import os, seaborn as sns", {"seaborn"}),
        ("from sklearn.svm import SVC", "", {"sklearn"}),
        ("import pandas.conftest, yaml, otter, helper", "", {"pandas"}),
    ],
)
def test_only_listed_libraries_that_a_program_imports_are_preloaded(source, helper, expected):
    assignment = get_assignment("polyfit")
    requirements = ["matplotlib", "scikit-learn>=1", "otter-grader", "no-such-package"]
    selector = PreloadSelector(replace(assignment, settings=replace(assignment.settings, requirements=requirements)))
    program = replace(read_program("a.py", source.encode()), files={"helper.py": helper.encode()})
    assert set(selector.select_modules(program, program.steps)) == expected


LOCAL_SCRIPT = """
import os, sys
from autograder.runtime.figures import use_figure_backend
with use_figure_backend():
    import matplotlib.pyplot as plt
    plt.plot([1])
assert not plt.get_fignums() and plt.get_backend() == os.environ.get("MPLBACKEND", "agg"), plt.get_backend()
own_figure = plt.figure()
with use_figure_backend():
    plt.plot([1])
    plt.show()
assert plt.gcf() is own_figure and not own_figure.axes
"""


@pytest.mark.parametrize("backend", [{}, {"MPLBACKEND": "svg"}], ids=["automatic", "chosen"])
def test_local_check_restores_the_students_backend_and_figures(backend):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "MPLBACKEND"}
    subprocess.run([sys.executable, "-c", LOCAL_SCRIPT], env=environment | backend, check=True, timeout=120)


DRAW_FOR_SECONDS = """
import time
start = time.process_time()
while not DRAWN and time.process_time() < start + {}:
    plt.subplots()
    plt.show()
DRAWN.append(True)
"""


@linux_only
def test_drawing_has_a_time_allowance_of_its_own(get_grader):
    grade = make_grade_function(get_grader(get_fast_key("[limits]\nquestion_seconds = 0.4")))
    answer = prepend_to_solution(DRAW_FOR_SECONDS.format(1))
    assert not get_failed_questions(grade(make_module(f"{PYPLOT}\nDRAWN = []", make_data=answer)))


@linux_only
@pytest.mark.slow
def test_endless_drawing_is_stopped(get_grader):
    grade = make_grade_function(get_grader(get_fast_key("[limits]\nquestion_seconds = 0.4")))
    answer = prepend_to_solution(DRAW_FOR_SECONDS.format(60))
    assert "time limit" in get_failure_message(grade(make_module(f"{PYPLOT}\nDRAWN = []", make_data=answer)))
