"""Source is split into the statements that Python or IPython would run, and a broken one costs only itself."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.submission.statements import split_statements

ABOVE = 'def above(x):\n    """Doc."""\n    return x\n'
BELOW = '@staticmethod\ndef below(x):\n    """Doc string."""\n    return x\nlast = 1\n'
BROKEN_LINES = [
    '"""Add noise $\\xi$."""',
    '"""LaTeX $\\xi$ above code:\ndef above(x):\n    return 0\nlast = 0\n"""',
    "1) The error falls.",
    ">>> above(1)\n1",
    "It's the student's answer, isn't it",
    "'Never closed",
    '"""Never closed',
    "(never closed",
    "x = [1,\n     2",
    ") closed twice",
    "else we get nothing",
    "finally the error falls",
    "@ noon",
    "@decorator\nnot a function",
    " One leading space",
    "* a bullet\n  with a second line",
    "$ python polyfit.py",
    "– a dash",
    "\\end{equation}",
    "0777",
    "return 1",
    "def broken(x)\n    return x",
    "def broken(x):\n    return (x +",
    'def broken(x):\n    """Never closed\n    return x',
    "def broken(x):\n    a = 1\n\tb = 2",
    "class Broken:\nx = = 1",
    "<<<<<<< HEAD",
    "x = 1\0",
]


def get_bound_names(text, **options):
    return [name for statement in split_statements(text, **options) if statement.code for name in statement.binds]


@pytest.mark.parametrize("line", BROKEN_LINES)
@pytest.mark.parametrize("is_cell", [False, True])
def test_broken_line_costs_only_its_statement(line, is_cell):
    assert get_bound_names(f"{ABOVE}\n{line}\n\n{BELOW}", is_cell=is_cell) == ["above", "below", "last"]


@given(st.lists(st.text(st.sampled_from("ab1 \t()[]{}'\"\\:=%!?@>.,;#$*"), min_size=1, max_size=12), max_size=4))
def test_arbitrary_lines_never_cost_the_function_above(lines):
    text = "\n".join([ABOVE, *(line.lstrip() for line in lines)])
    assert get_bound_names(text)[0] == "above"


def test_valid_statements_keep_their_extent_beside_an_error():
    text = (
        "x = = 1\nif a:\n    b = 1\n# comment\nelse:\n    b = 2\nc = '''\ndef d():\n'''\ne = (1,\n2)\nf = 1 + \\\n2\n"
    )
    statements = split_statements(text)
    assert [(s.line, *s.binds, bool(s.code)) for s in statements] == [
        (1, "x", False),
        (2, "b", True),
        (7, "c", True),
        (10, "e", True),
        (12, "f", True),
    ]


def test_line_numbers_survive_ipython_syntax():
    text = (
        "\n\n%%time\n!pip install a \\\n    b\n>>> x = 1\n\ndef f():\n    !echo it's (\n    return 1\ndef g():\ny = = 2"
    )
    statements = split_statements(text, is_cell=True)
    assert [statement.line for statement in statements] == [4, 6, 8, 11, 12]
    assert statements[2].code
    assert statements[3].syntax_error.endswith("after function definition on line 11")
    assert statements[4].syntax_error == "line 12: invalid syntax"


def test_any_number_of_shell_lines():
    statements = split_statements("!echo 1\n" * 600 + "if x:\n" + "    !echo 2\n" * 600 + "y = 1", is_cell=True)
    assert len(statements) == 602
    assert all(statement.code for statement in statements)


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "1+" * 100_000 + "1",
        "x = " + "(" * 100_000,
        " " * 400_000 + "$",
        "def f(:" + "\n" * 400_000,
        "(\n" * 900,
    ],
    ids=["long", "deep", "wide", "tall", "unclosed"],
)
def test_oversized_statement_is_a_syntax_error(text):
    first, *_, last = split_statements(f"{text}\nx = 1")
    assert first.syntax_error
    assert last.code


@pytest.mark.parametrize(
    ("text", "binds", "reads"),
    [
        ("%time x = f(y)", {"x"}, {"f", "y"}),
        ("%%capture output\nx = y\n!ls", {"x", "output"}, {"y"}),
        ("x = await f(y)", {"x"}, {"f", "y"}),
        ("async with f() as x:\n    pass", {"x"}, {"f"}),
        ("x: int = y", {"x"}, {"y"}),
    ],
)
def test_names_are_found(text, binds, reads):
    [statement] = split_statements(text, is_cell=True)
    assert statement.binds == binds
    assert statement.reads >= reads


def test_plain_python_does_not_import_ipython():
    script = (
        "import sys; from autograder.submission.statements import split_statements as split;"
        "split('def f():\\n    \">>> f()\"\\nx = 5 % 2', is_cell=True); split('x = = 1', is_cell=True);"
        "sys.exit('IPython' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


@pytest.mark.parametrize("text", ["import numpy as np!", "from a.b import np,", "lazy import np!", "np: int = = 1"])
def test_broken_statement_lists_the_name_that_it_would_bind(text):
    [statement] = split_statements(text)
    assert (statement.code, statement.binds) == (None, {"np"})
