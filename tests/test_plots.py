"""A figure comes back as the same plain data however it was drawn, and a failure shows it."""

import base64

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from conftest import get_failed_questions
from fast_assignment import write_files
from matplotlib.figure import Figure

from autograder.assignment.directory import Assignment
from autograder.checks.plots import assert_same_plots, capture_plot
from autograder.grading.answer_key import AnswerKey
from autograder.reports.pages import render_feedback_page

X, Y, NAMES = np.array([1.0, 2.0, 4.0]), np.array([3.0, 1.0, 2.0]), ["a", "b", "c"]
TABLE, SAMPLE, GRID = pd.DataFrame({"x": X, "y": Y, "name": NAMES}), [0, 0, 1, 2, 2, 2, 3], np.eye(2) + 1
EQUIVALENT_DRAWINGS = {
    "lines": [
        lambda: plt.plot(X, Y),
        lambda: (plt.subplots()[1].plot([*X], [*Y], "r--o"), plt.show()),
        lambda: Figure().subplots().plot(X, Y),
        lambda: TABLE.plot(x="x", y="y"),
        lambda: sns.lineplot(TABLE, x="x", y="y", errorbar=None),
    ],
    "scatters": [
        lambda: plt.scatter(X, Y),
        lambda: (plt.plot(X[::-1], Y[::-1], "o"), plt.close()),
        lambda: TABLE.plot.scatter("x", "y"),
        lambda: sns.relplot(TABLE, x="x", y="y"),
    ],
    "bars": [
        lambda: plt.bar(NAMES, Y),
        lambda: TABLE.plot.bar("name", "y"),
        lambda: sns.barplot(x=NAMES, y=Y, errorbar=None),
    ],
    "histograms": [
        lambda: plt.hist(SAMPLE, bins=3),
        lambda: plt.hist(SAMPLE, bins=3, histtype="step"),
        lambda: plt.hist(SAMPLE, bins=3, histtype="stepfilled"),
        lambda: plt.stairs(*np.histogram(SAMPLE, 3)),
        lambda: pd.Series(SAMPLE).hist(bins=3),
        lambda: sns.histplot(SAMPLE, bins=3),
    ],
    "error_bars": [lambda: plt.errorbar(X, Y, 0.5), lambda: TABLE.plot(x="x", y="y", yerr=[0.5] * 3, capsize=2)],
    "bands": [lambda: plt.fill_between(X, Y - 1, Y + 1), lambda: plt.fill_between(X[::-1], Y[::-1] + 1, Y[::-1] - 1)],
    "images": [lambda: plt.imshow(GRID), lambda: plt.colorbar(plt.pcolormesh(GRID)), lambda: sns.heatmap(GRID)],
    "horizontal_lines": [lambda: plt.axhline(2), lambda: plt.axhline(2.0, color="k")],
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("element", EQUIVALENT_DRAWINGS)
def test_every_way_of_drawing_gives_the_same_data(element):
    expected, *others = map(capture_plot, EQUIVALENT_DRAWINGS[element])
    assert len(getattr(expected, element)) == 1
    for actual in others:
        assert_same_plots(actual, expected)


def test_the_data_is_what_was_drawn():
    plot = capture_plot(
        lambda: (plt.errorbar(X, Y, 0.5, label="fit"), plt.hist(SAMPLE, 3), plt.legend(), plt.yscale("log"))
    )
    assert [plot.error_bars[0].upper.tolist(), plot.histograms[0].heights.tolist()] == [[3.5, 1.5, 2.5], [2, 1, 4]]
    assert (plot.legend, plot.y_scale) == (["fit"], "log")


def draw_expected():
    plt.plot(X, Y), plt.plot(X, 2 * Y), plt.xlabel("degree")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: None, "drew no plots\nexpected 1 plot"),
        (lambda: (plt.plot(X, Y), plt.scatter(X, 2 * Y)), "drew 1 line and 1 scatter plot\nexpected 2 lines"),
        (lambda: plt.plot(X, 3 * Y, X, Y), "drew a line with y = [9.0, 3.0, 6.0]\nexpected y = [6.0, 2.0, 4.0]"),
        (lambda: plt.plot(X, 2 * Y, X, Y), "drew no x-axis label\nexpected one"),
        (lambda: (draw_expected(), plt.yscale("log")), "drew the y-axis scale 'log'\nexpected 'linear'"),
    ],
)
def test_a_failure_says_what_differs(draw, message):
    with pytest.raises(AssertionError) as failure:
        assert_same_plots(capture_plot(draw), capture_plot(draw_expected))
    assert str(failure.value) == message


SOLUTION = """
import matplotlib.pyplot as plt

def plot_squares(n):
    plt.plot(range(n), [i * i for i in range(n)])
    plt.show()

# Two bars.
figure = plt.bar(["a", "b"], [1, 2])[0].figure
"""
CHECKS = """
from autograder.checks.plots import plots_like_reference

test_squares = plots_like_reference("plot_squares", examples=[(3,)], points=1)
test_figure = plots_like_reference("figure", points=1)
"""


def test_figures_are_graded_and_only_a_failed_one_is_shown(tmp_path, get_grader):
    files = {"assignments/a/assignment.toml": "", "reference/a/solution.py": SOLUTION, "reference/a/test_a.py": CHECKS}
    grader = get_grader(AnswerKey(Assignment.from_directory(write_files(tmp_path, files) / "assignments" / "a")))
    for old, new, failed in [("", "", set()), ("i * i", "i", {"plot_squares"}), ("[1, 2]", "[2, 1]", {"figure"})]:
        result = grader.grade(lambda old=old, new=new: {"a.py": SOLUTION.replace(old, new).encode()})
        assert get_failed_questions(result) == failed
        images = [check.figure for question in result.questions for check in question.checks if check.figure]
        assert [base64.b64decode(image)[1:4] for image in images] == [b"PNG"] * len(failed)
        assert all(image in render_feedback_page("a", "ada", "", result) for image in images)
