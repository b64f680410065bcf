"""The otter master notebook that `autograder new NAME --notebook` writes."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

INTRODUCTION = """\
# IGNORE

This cell is not handed out. The notebook is an otter master notebook: raw cells mark each question's solution and
tests, and a test cell whose first line is `# HIDDEN` is kept from students. A test may use Hypothesis and
`autograder.checks`. A hidden test may also use `reference`, the solution, which exists only while grading."""
FUNCTION_SOLUTION = '''\
def longest(words):
    """Return the longest word, and the first of them if there is a tie."""
    return max(words, key=len)  # SOLUTION'''
PROPERTY_TEST = """\
# HIDDEN
from hypothesis import given, strategies as st

from autograder.checks import assert_same


@given(st.lists(st.text("abc"), min_size=1))
def agrees_with_solution(words):
    assert_same(longest(words), reference.longest(words))


agrees_with_solution()"""


def render_starter_notebook(name: str) -> str:
    cells = [
        new_raw_cell(f"# ASSIGNMENT CONFIG\nname: '{name}'\nexport_cell:\n    pdf: false"),
        new_markdown_cell(INTRODUCTION),
        new_markdown_cell(f"# {name}"),
        *_create_question(
            "name: longest\npoints: 2",
            "**Question 1.** Complete `longest`.",
            new_code_cell(FUNCTION_SOLUTION),
            ['assert longest(["a", "be", "do"]) == "be"', PROPERTY_TEST],
        ),
        *_create_question(
            "name: word_count\npoints: 1",
            '**Question 2.** Assign to `word_count` the number of words in "to be or not to be".',
            new_code_cell('word_count = len("to be or not to be".split())  # SOLUTION'),
            ["assert isinstance(word_count, int)", "# HIDDEN\nassert word_count == 6"],
        ),
        *_create_question(
            "name: empty_list\npoints: 1\nmanual: true",
            "**Question 3.** What should `longest([])` do, and why?",
            new_markdown_cell("Raise `ValueError`, because no word is the longest."),
            [],
        ),
    ]
    kernelspec = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernelspec}))) + "\n"


def _create_question(
    config: str, prompt: str, solution: nbformat.NotebookNode, tests: list[str]
) -> list[nbformat.NotebookNode]:
    test_cells = [new_raw_cell("# BEGIN TESTS"), *map(new_code_cell, tests), new_raw_cell("# END TESTS")]
    return [
        new_raw_cell(f"# BEGIN QUESTION\n{config}"),
        new_markdown_cell(prompt),
        new_raw_cell("# BEGIN SOLUTION"),
        solution,
        new_raw_cell("# END SOLUTION"),
        *(test_cells if tests else []),
        new_raw_cell("# END QUESTION"),
    ]
