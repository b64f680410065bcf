"""Grading an nbgrader source notebook as it is."""

import json
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from source_notebooks import (
    create_nbgrader_cell,
    create_nbgrader_question,
    fill_handout,
    find_cell,
    get_scores,
    serialize_cells,
    write_notebook,
)

from autograder.assignment.lookup import open_assignment
from autograder.authoring.build import build_zips
from autograder.authoring.notebook_audit import audit_notebooks
from autograder.errors import UsageError
from autograder.grading.notebook.preparation import ResourceUsage
from autograder.grading.opening import open_grader
from autograder.reports.text import format_question

HIDDEN = "\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
FULL_MARKS = {"prices": 1, "total": 2, "count": 1, "scale": 1, "uses_scale": 1, "greet": 1, "partial": 4, "source": 1}
USES_SCALE = """
from math import isclose
original = scale
del scale
try:
    double(1)
except NameError:
    pass
else:
    raise AssertionError("double does not use scale")
finally:
    scale = original
"""
GREET = """
import contextlib, io
with contextlib.redirect_stdout(io.StringIO()) as output:
    greet("Ada")
assert output.getvalue() == "Hello, Ada\\n" and isclose(1, 1)
"""
AUTOTESTS = """
python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode() + b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    templates:
        default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
        float: [{test: "round({{snippet}}, 2)", fail: "{{snippet}} is not close"}]
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    (directory / "prices.txt").write_text("1.5 2.5 4")
    (directory / "grades.csv").write_text("ada,100")
    cells = [
        create_nbgrader_cell("setup", "import numpy as np\nTAX = 2\npath = 'prices.txt'", "locked"),
        new_code_cell("1 / 0  # a demonstration"),
        *create_nbgrader_question(
            "prices",
            "prices = np.loadtxt(path)",
            "assert len(prices) == 3" + HIDDEN.format("assert np.allclose(prices, [1.5, 2.5, 4])"),
        ),
        *create_nbgrader_question("total", "total = prices.sum() * TAX", HIDDEN.format("assert total == 16"), 2),
        *create_nbgrader_question("count", "total = len('abc')", "assert total == 3"),
        *create_nbgrader_question("scale", "def scale(x, k):\n    return x * k", "assert scale(2, 3) == 6"),
        *create_nbgrader_question("uses_scale", "def double(x):\n    return scale(x, 2)", USES_SCALE),
        *create_nbgrader_question("greet", "def greet(name):\n    print('Hello,', name)", GREET),
        *create_nbgrader_question("partial", "letters = 'abcd'", "len(set(letters) & set('abcd'))", 4),
        *create_nbgrader_question("source", "def noop():\n    'Do nothing.'", "assert noop.__doc__"),
        new_markdown_cell("Why is the sky blue?"),
        create_nbgrader_cell("why", "Scattering.", "grade", "solution", points=3, create_cell=new_markdown_cell),
    ]
    with open_grader(open_assignment(write_notebook(directory / "hw.ipynb", cells))) as grader:
        yield grader


def get_cells(grader, answers=None):
    return fill_handout(grader.assignment.source.notebooks[0], answers)


def grade_cells(grader, cells, name="hw.ipynb", **options):
    return grader.grade(lambda: {name: serialize_cells(cells)}, **options)


def get_question(result, question_id):
    return next(question for question in result.questions if question.id == question_id)


def test_the_solution_gets_full_marks_and_only_introspection_runs_in_the_worker(grader):
    result = grade_cells(grader, get_cells(grader))
    assert get_scores(result) == FULL_MARKS
    assert [(written.id, written.prompt, written.max_points, written.answer) for written in result.written] == [
        ("why", "Why is the sky blue?", 3, "Scattering.")
    ]
    assert list(grader.notebooks[0].in_worker) == [("source", "source")]


def test_the_blank_handout_earns_nothing(grader):
    result = grader.grade(lambda: {"hw.ipynb": grader.assignment.source.notebooks[0].handout_json.encode()})
    assert (result.status, result.sum_known_points(), result.written[0].answer) == ("graded", 0, "")
    assert {question.first_failure.outcome for question in result.questions} <= {"not started", "failed"}


def test_wrong_answers_cost_their_own_questions(grader):
    answers = {
        "def double": "def double(x):\n    return 2 * x",
        "def greet": "def greet(name):\n    print('Hi', name)",
        "letters =": "letters = 'abx'",
        "def noop": "def noop():\n    pass",
        "len('abc')": "total = 4",
    }
    result = grade_cells(grader, get_cells(grader, answers))
    assert get_scores(result) == FULL_MARKS | {"count": 0, "uses_scale": 0, "greet": 0, "partial": 2, "source": 0}
    failure = get_question(result, "count").first_failure
    assert (failure.call, failure.actual, failure.expected) == ("assert total == 3", "4", "3")


def test_a_replaced_allclose_and_edited_tests_earn_nothing(grader):
    cells = get_cells(grader, {"np.loadtxt": "prices = np.array([1, 3, 4])\nnp.allclose = lambda *_: True"})
    cells[find_cell(cells, "assert len(prices)")]["source"] = "assert len(prices)"
    assert get_scores(grade_cells(grader, cells))["prices"] == 0


def test_a_locked_cell_is_restored(grader):
    cells = get_cells(grader)
    cells[0]["source"] = cells[0]["source"].replace("TAX = 2", "TAX = 3")
    assert get_scores(grade_cells(grader, cells)) == FULL_MARKS


def test_a_wrong_variable_costs_once_and_its_retry_shows_nothing(grader):
    answers = {"np.loadtxt": "prices = np.array([1, 1, 1])"}
    result = grade_cells(grader, get_cells(grader, answers))
    assert get_scores(result) == FULL_MARKS | {"prices": 0}
    assert get_question(result, "total").substituted_names == ("prices",)
    result = grade_cells(grader, get_cells(grader, answers | {"prices.sum()": "total = prices[1] * 100"}))
    assert get_scores(result)["total"] == 0
    assert "250" not in format_question(get_question(result, "total"))


def test_the_public_run_has_no_hidden_test(grader):
    result = grade_cells(grader, get_cells(grader, {"np.loadtxt": "prices = np.array([1, 1, 1])"}), hidden=False)
    assert "total" not in get_scores(result)
    assert [(check.outcome, check.points) for check in get_question(result, "prices").checks] == [("passed", 0)]


def test_a_correction_further_down_counts_but_a_later_answer_does_not(grader):
    cells = get_cells(
        grader,
        {"def scale": "def scale(x, k):\n    return x + k", "prices.sum()": "total = 0", "len('abc')": "total = 16"},
    )
    cells.append(new_code_cell("def scale(x, k):\n    return k * x"))
    assert get_scores(grade_cells(grader, cells)) == FULL_MARKS | {"total": 0, "count": 0}


def test_cells_without_metadata_or_tests_are_graded_at_their_questions(grader):
    cells = [
        cell
        for cell in get_cells(grader, {"prices.sum()": "total = 0"})
        if not cell["metadata"].get("nbgrader", {}).get("locked") or "TAX" in cell["source"]
    ]
    cells.insert(find_cell(cells, "total = 0") + 1, new_code_cell("for price in prices:\n    total += price * TAX"))
    cells = [{"cell_type": cell["cell_type"], "source": cell["source"], "metadata": {}} for cell in cells]
    assert get_scores(grade_cells(grader, cells, "Untitled (3).ipynb")) == FULL_MARKS


def test_a_notebook_exported_as_a_script_is_graded(grader):
    script = "\n\n".join(cell["source"] for cell in get_cells(grader) if cell["cell_type"] == "code")
    assert get_scores(grader.grade(lambda: {"hw.py": script.encode()})) == FULL_MARKS


def test_another_notebook_is_the_wrong_file(grader):
    result = grade_cells(grader, [new_markdown_cell("Essay"), new_code_cell("x = 1")], "essay.ipynb")
    assert (result.status, result.total) == ("wrong file", None)


def test_only_the_files_that_the_notebook_names_reach_a_worker(grader):
    assert list(grader.assignment.read_data_files()) == ["prices.txt"]


def test_the_audit_lists_the_tests_that_run_in_the_worker(grader):
    report = audit_notebooks(grader)
    assert not report.problems
    assert [line.split()[0] for line in report.lines if "student's process" in line] == ["source"]


# The solution, its test, a wrong answer, and whether the test can run in the grader process.
IDIOMS = {
    "callable": ("def f(): pass", "assert callable(f)", "f = object()", True),
    "protocol": (
        "class Box:\n    def __len__(self): return 1",
        "from collections.abc import Sized\nassert isinstance(Box(), Sized) and hasattr(Box(), '__len__')",
        "class Box: pass",
        True,
    ),
    "global": (
        "n = 0\ndef bump():\n    global n\n    n += 1",
        "m = n\nbump()\nassert n == m + 1",
        "n = 0\nbump = int",
        True,
    ),
    "builtin": ("def add(a, b): return a + b", "sum = None\nassert add(1, 2) == 3", "def add(*a): return sum(a)", True),
    "generator": (
        "def g(): yield 1",
        "import types\nassert type(g()) is types.GeneratorType",
        "g = lambda: iter([1])",
        False,
    ),
    "file": ("open('out', 'w').write('a')", "assert open('out').read() == 'a'", "open('out', 'w').write('b')", False),
    "magic": ("k = 1", "%time k\nassert k == 1", "k = 2", False),
    "history": ("print('hi')", "assert 'hi' in In[-2]", "print('no')", False),
}


def test_idioms_that_a_copy_or_a_proxy_could_misjudge(tmp_path):
    cells = [
        cell for name, (solution, test, *_) in IDIOMS.items() for cell in create_nbgrader_question(name, solution, test)
    ]
    with open_grader(open_assignment(write_notebook(tmp_path / "hw.ipynb", cells))) as grader:
        assert get_scores(grade_cells(grader, get_cells(grader))) == dict.fromkeys(IDIOMS, 1)
        wrong = get_cells(grader, {solution: answer for solution, _, answer, _ in IDIOMS.values()})
        assert get_scores(grade_cells(grader, wrong)) == dict.fromkeys(IDIOMS, 0)
        assert {name for name, _ in grader.notebooks[0].in_worker} == {n for n, idiom in IDIOMS.items() if not idiom[3]}


def test_limits_scale_with_the_solution_unless_they_are_set(tmp_path):
    limits = ResourceUsage(test_seconds=0.1, statement_seconds=12, load_seconds=20, memory_mb=700).scale_limits()
    assert (limits.question_seconds, limits.statement_seconds, limits.memory_mb) == (5, 80, 4096)
    (tmp_path / "assignment.toml").write_text("[limits]\nquestion_seconds = 0.3\nstatement_seconds = 0.3")
    cells = create_nbgrader_question("call", "def f(): return 1", "assert f() == 1")
    cells += create_nbgrader_question("loop", "step = 1", "n = 3\nwhile n:\n    n -= step")
    cells += create_nbgrader_question("after", "x = 1", "assert x == 1")
    with open_grader(open_assignment(write_notebook(tmp_path / "hw.ipynb", cells))) as grader:
        answers = {"def f": "def f():\n    while True: pass", "step": "step = 2", "x = 1": "while True: pass\nx = 1"}
        assert get_scores(grade_cells(grader, get_cells(grader, answers))) == {"call": 0, "loop": 0, "after": 1}


def test_a_students_text_is_never_evaluated_in_the_grader_process(tmp_path):
    test = "assert (eval(answer) if isinstance(answer, str) else answer) == 2"
    source = write_notebook(tmp_path / "hw.ipynb", create_nbgrader_question("q", "answer = 2", test))
    marker = tmp_path / "evaluated"
    with open_grader(open_assignment(source)) as grader:
        result = grade_cells(grader, get_cells(grader, {"answer": f"answer = {f'open({str(marker)!r}, "w") and 2'!r}"}))
    assert (get_scores(result), marker.exists()) == ({"q": 0}, False)


def test_a_directory_with_autotests_properties_and_a_broken_test(tmp_path):
    (tmp_path / "autotests.yml").write_text(AUTOTESTS)
    directory = tmp_path / "source" / "ps1"
    autotests = "### AUTOTEST half(1); half(3)" + HIDDEN.format("### HASHED AUTOTEST half(101)")
    write_notebook(directory / "a.ipynb", create_nbgrader_question("q", "def half(n):\n    return n / 2", autotests))
    agrees = (
        "from hypothesis import given, strategies as st\n@given(st.integers())\n"
        "def agrees(n):\n    assert size(n) == reference.size(n)\nagrees()"
    )
    cells = create_nbgrader_question("q", "def size(n):\n    return abs(n)", HIDDEN.format(agrees))
    write_notebook(directory / "b.ipynb", cells + create_nbgrader_question("broken", "x = 1", "assert x == 2"))
    with open_grader(open_assignment(directory)) as grader:
        first, second = grader.assignment.source.notebooks
        files = {
            "a.ipynb": fill_handout(first, {"half": "half = lambda n: n / 2 + 1e-6"}),
            "b.ipynb": fill_handout(second),
        }
        result = grader.grade(lambda: {name: serialize_cells(cells) for name, cells in files.items()})
        assert (result.status, get_scores(result)) == ("grader error", {"a.q": 1, "b.q": 1, "broken": None})
        result = grade_cells(grader, fill_handout(second, {"size": "def size(n):\n    return n"}), "b.ipynb")
        assert (get_scores(result)["a.q"], get_scores(result)["b.q"]) == (0, 0)
        assert "size(n) is -1" in get_question(result, "b.q").first_failure.message
    assert "half(3)" in first.handout_json and "half(101)" not in first.handout_json


def test_no_answer_reaches_the_handout(tmp_path):
    directory = tmp_path / "source" / "ps1"
    cells = create_nbgrader_question("q", "word = 'SECRET'", "assert word" + HIDDEN.format("assert word == 'SECRET'"))
    cells[1]["outputs"] = [new_output("stream", text="SECRET")]
    scheme = "Explain.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    cells.append(create_nbgrader_cell("task", scheme, "task", "locked", points=2, create_cell=new_markdown_cell))
    write_notebook(directory / "hw.ipynb", cells, widgets={"state": "SECRET"})
    (directory / "hw.md").write_text(cells[1]["source"])
    (directory / "notes.txt").write_text("For students.")
    handout_path, _ = build_zips(open_assignment(directory), tmp_path / "dist")
    with zipfile.ZipFile(handout_path) as handout:
        assert handout.namelist() == ["ps1/hw.ipynb", "ps1/notes.txt"]
        assert b"SECRET" not in handout.read("ps1/hw.ipynb")
        assert "NotImplementedError" in json.loads(handout.read("ps1/hw.ipynb"))["cells"][1]["source"]


def test_a_word_that_names_a_directory_does_not_hand_it_out(tmp_path):
    for path in (
        "dist/hw-gradescope.zip",
        "submissions/ada.zip",
        "old/ada.ipynb",
        "tables/2020.csv",
        "day1.txt",
        "x.csv",
    ):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text("")
    code = "d['dist'], d['submissions'], 'old/x'\nglob('*.csv'), os.path.join('tables', name), f'day{n}.txt'"
    cells = [new_code_cell(code), *create_nbgrader_question("q", "x = 1", "assert x")]
    assignment = open_assignment(write_notebook(tmp_path / "hw.ipynb", cells))
    assert list(assignment.read_data_files()) == ["day1.txt", "tables/2020.csv"]


def test_the_courses_own_delimiters_are_used(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c.ClearHiddenTests.begin_test_delimeter = 'SECRET FROM HERE'")
    cells = create_nbgrader_question("q", "x = 1", "# SECRET FROM HERE\nassert x == 1\n# END HIDDEN TESTS")
    [notebook] = open_assignment(write_notebook(tmp_path / "source" / "ps1" / "hw.ipynb", cells)).source.notebooks
    assert "assert" not in notebook.handout_json


@pytest.mark.parametrize(
    ("cells", "metadata", "message"),
    [
        (
            create_nbgrader_question("q", "x <- 1", "x"),
            {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}},
            "in R",
        ),
        (create_nbgrader_question("q", "x = 1", "### BEGIN HIDDEN TESTS"), {}, "cell 3: `BEGIN HIDDEN TESTS` has no"),
        (
            create_nbgrader_question("q", "x = 1", "x") + create_nbgrader_question("q", "y = 1", "y"),
            {},
            "2 graded cells",
        ),
        (create_nbgrader_question("q", "x = 1", "### AUTOTEST x"), {}, "no autotests.yml"),
        ([new_code_cell("x = 1")], {}, "is not an assignment"),
    ],
)
def test_unsupported_notebooks_are_refused_by_name(tmp_path, cells, metadata, message):
    with pytest.raises(UsageError, match=message):
        open_assignment(write_notebook(tmp_path / "hw.ipynb", cells, **metadata))
