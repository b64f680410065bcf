"""The checks that authors write get plain pytest's verdicts, clear failures and clear authoring errors."""

import os
import re
import subprocess
import sys
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from autograder.assignment.directory import Assignment
from autograder.authoring.audit import audit_assignment
from autograder.authoring.build import build_zips
from autograder.authoring.new import start_assignment
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey

# Each ⟨right|wrong⟩ makes one question's answer wrong.
ANSWERS = """
import dataclasses, enum, json, os, random
from pathlib import Path

RATE = ⟨2|3⟩

def double(x):
    return x * 2⟨| + (x == 3)⟩

def scaled(x):
    return x * ⟨RATE|2⟩

def sort_rows(rows):
    for row in rows:
        ⟨row.sort()|sorted(row)⟩

def grid(n):
    return ⟨[[0] * n for _ in range(n)]|[[0] * n] * n⟩

def evens():
    n = 0
    while True:
        yield n
        n += ⟨2|1⟩

def chunks(items):
    chunk = []
    for item in items:
        chunk.append(item)
        yield chunk
        ⟨chunk = []|chunk.clear()⟩

def backwards(stack):
    stack = ⟨stack[:]|stack⟩
    while stack:
        yield stack.pop()

def memoize(f):
    seen = {}
    return lambda n: seen[n] if n in seen else seen.setdefault(n, ⟨f(n)|n⟩)

def read(path):
    if not os.path.exists(path):
        raise FileNotFoundError(⟨2|3⟩, "no such file", path)

def compose(f, g):
    return lambda x: ⟨f(g(x))|g(f(x))⟩

def attempt(action):
    try:
        return action()
    except ⟨KeyError|Exception⟩:
        return None

def parse(text):
    return ⟨json.loads(text)|eval(text)⟩

def shout(source, target):
    Path(target).write_text(open(source).read().⟨upper|title⟩())

def greet():
    print("Hello,", input() + ⟨os.environ.get("MARK", "")|""⟩, random.randint(1, 6))

class Empty(⟨LookupError|Exception⟩):
    pass

class Suit(enum.IntEnum):
    CLUBS, HEARTS = ⟨1, 2|2, 1⟩

@dataclasses.dataclass(frozen=⟨True|False⟩)
class Vector:
    x: float
    y: float

    def __add__(self, other):
        return Vector(self.x + other.x, ⟨self.y + other.y|self.y⟩)

    def __sub__(self, number):
        return Vector(self.x - number, self.y ⟨-|+⟩ number)

    @property
    def length(self):
        return (self.x**2 + self.y**2) ** ⟨0.5|1⟩

def corners(size):
    return [Vector(0, 0), Vector(size, ⟨size|0⟩)]

class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        if not self.items:
            raise Empty(⟨"the stack is empty"|"no"⟩)
        return self.items.pop(⟨|0⟩)

    def __len__(self):
        return len(self.items)
"""
CONFTEST = """
import pytest

@pytest.fixture
def stack(student):
    stack = student.Stack()
    stack.push(1)
    stack.push(2)
    return stack
"""
IMPORTS = """
import dataclasses, itertools, json
import numpy as np
import pytest
from hypothesis import assume, event, example, given, note, settings, strategies as st
from autograder.checks import agrees_with_reference, assert_same, question
"""
# `# name` stands for @question("name", points=1). Each function gets a docstring.
CHECKS = """
ROWS = [[2, 1]]
small = st.integers(0, 5)

@pytest.fixture(params=[[[2, 1]], [[]]])
def rows(request):
    return request.param

@pytest.fixture(scope="module")
def shared(student):
    return student.Vector(3, 4)

@pytest.fixture
def emptied(stack):
    yield stack
    assert stack.pop() == 1

# double
def test_bare_assert(student):
    assert student.double(3) == 6

# double
def test_assert_with_message(student):
    assert student.double(3) % 2 == 0, "returned an odd number."

# double
def test_other_comparison(student):
    assert student.double(3) < 7

# double
def test_a_check_that_both_pass(student):
    assert student.double(1) == 2

# double
@pytest.mark.parametrize("x", [1, pytest.param(2, id="two")])
@pytest.mark.parametrize("y", [0, 1])
def test_stacked_parameters(student, x, y):
    assert student.double(x + y) == 2 * x + 2 * y

# double
@pytest.mark.parametrize("offset", [10, 0])
@given(small)
def test_parameters_with_given(student, offset, x):
    assert student.double(x + offset) == 2 * (x + offset)

# double
@settings(max_examples=3, deadline=1000)
@given(x=st.integers(10, 20))
@example(x=3)
def test_example_and_settings(student, x):
    assert student.double(x) == 2 * x

# double
@given(x=small)
def test_assume_note_and_event(student, x):
    assume(x % 2)
    note(x)
    event("odd")
    assert student.double(x) == 2 * x

# double
@given(x=small)
def test_assume_away_the_fault(student, x):
    assume(x != 3)
    assert student.double(x) == 2 * x

# double
@given(x=st.just(3))
def test_assume_about_the_answer(student, x):
    assume(student.double(x) == 6)

# double
@given(data=st.data())
def test_data(student, data):
    x = data.draw(st.integers(0, student.double(2)))
    assert student.double(x) == 2 * x

# double
def test_approx(student):
    assert student.double(3.0) == pytest.approx(6)

# double
def test_numpy_testing(student):
    np.testing.assert_allclose(student.double(np.arange(4.0)), [0, 2, 4, 6])

# double
@pytest.mark.skipif(False, reason="never")
def test_skipif(student):
    assert student.double(3) == 6

test_agrees = agrees_with_reference("double", st.integers(10, 20), points=1, examples=[(3,)])
test_agrees_on_a_variable = agrees_with_reference("RATE", points=1)
test_agrees_in_place = agrees_with_reference("sort_rows", st.lists(st.lists(small)), points=1)
test_agrees_on_objects = agrees_with_reference("corners", 2, points=1)
test_agrees_on_a_generator = agrees_with_reference("evens", points=1)

class TestInAClass:
    seen = 0

    def setup_method(self):
        self.x = 3

    # double
    def test_method(self, student):
        self.seen += 1
        assert student.double(self.x) == 6 * self.seen

    # double
    @given(x=small)
    def test_method_with_given(self, student, x):
        assert student.double(x) == 2 * x

# sort_rows
def test_fixture_with_params(student, rows):
    student.sort_rows(rows)
    assert all(row == sorted(row) for row in rows)

# sort_rows
@pytest.mark.parametrize("table", [[[3, 2]]])
def test_a_parameter_is_changed(student, table):
    row = table[0]
    student.sort_rows(table)
    assert row == [2, 3]

# sort_rows
def test_a_constant_is_changed(student):
    student.sort_rows(ROWS)
    assert ROWS == [[1, 2]]

# grid
def test_rows_are_not_shared(student):
    grid = student.grid(2)
    grid[0][0] = 1
    assert grid[1] == [0, 0]

# evens
def test_endless_generator(student):
    assert list(itertools.islice(student.evens(), 3)) == [0, 2, 4]

# chunks
def test_a_generator_yields_new_items(student):
    assert list(student.chunks([1, 2])) == [[1], [2]]

# backwards
def test_a_generator_leaves_its_argument(student):
    stack = [1, 2, 3]
    assert list(student.backwards(stack)) == [3, 2, 1]
    assert stack == [1, 2, 3]

# memoize
def test_recursion_through_a_decorator(student):
    @student.memoize
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert fibonacci(50) == 12586269025

# read
def test_the_fields_of_an_os_error(student):
    with pytest.raises(OSError) as raised:
        student.read("absent")
    assert (raised.value.errno, raised.value.filename) == (2, "absent")

# compose
def test_closure(student):
    assert student.compose(lambda x: x + 1, abs)(-2) == 3

# compose
@given(f=st.functions(like=lambda x: x, returns=small, pure=True), x=small)
def test_drawn_functions(student, f, x):
    assert student.compose(f, lambda x: x + 1)(x) == f(x + 1)

class Boom(Exception):
    pass

# attempt
def test_the_checks_own_exception(student):
    def explode():
        raise Boom

    with pytest.raises(Boom):
        student.attempt(explode)

# parse
def test_a_librarys_exception(student):
    with pytest.raises(json.JSONDecodeError, match="line 1 column 2"):
        student.parse("[")

# shout
def test_tmp_path(student, tmp_path):
    (tmp_path / "in.txt").write_text("hey")
    student.shout(str(tmp_path / "in.txt"), tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "HEY"

# shout
@given(text=st.text("ab", max_size=3))
def test_chdir(student, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(text)
    student.shout("in.txt", "out.txt")
    assert (tmp_path / "out.txt").read_text() == text.upper()

# greet
def test_monkeypatch_and_capsys(student, monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda: "Ada")
    monkeypatch.setattr("random.randint", lambda low, high: 9)
    monkeypatch.setenv("MARK", "!")
    student.greet()
    assert capsys.readouterr().out == "Hello, Ada! 9\\n"

# scaled
def test_monkeypatch_the_student(student, monkeypatch):
    monkeypatch.setattr(student, "RATE", 10)
    assert student.scaled(1) == 10

# Empty
def test_own_exception_class(student):
    assert issubclass(student.Empty, LookupError)

# Suit
def test_enum(student):
    assert student.Suit(1) is student.Suit.CLUBS
    assert [suit.name for suit in student.Suit] == ["CLUBS", "HEARTS"]

# Vector
def test_module_scope_and_property(shared):
    assert shared.length == 5

# Vector
def test_operators(student):
    total = student.Vector(1, 2)
    total += student.Vector(1, 1)
    assert isinstance(total, student.Vector) and total == student.Vector(2, 3)

# Vector
def test_operator_with_a_number(student):
    assert repr(student.Vector(1, 2) - 1) == "Vector(x=0, y=1)"

# Vector
def test_frozen(student):
    with pytest.raises(dataclasses.FrozenInstanceError):
        student.Vector(1, 2).x = 0
    assert len({student.Vector(1, 2), student.Vector(1, 2)}) == 1

# corners
def test_objects_in_a_list(student):
    assert student.corners(2)[1].y == 2

# Stack
def test_conftest_fixture(stack):
    assert len(stack) == 2
    assert stack.pop() == 2

# Stack
def test_yield_fixture(emptied):
    emptied.pop()

# Stack
def test_raises_with_match(student):
    with pytest.raises(student.Empty, match="empty"):
        student.Stack().pop()
"""
PLAIN_PLUGIN = """
import importlib, pytest

@pytest.fixture(scope="session", params=["wrong", "right"])
def student(request):
    return importlib.import_module(request.param)

@pytest.fixture(scope="session")
def reference():
    return importlib.import_module("right")

def pytest_configure():
    from hypothesis import Phase, HealthCheck, settings
    settings.register_profile(
        "plain", derandomize=True, database=None, deadline=None, max_examples=30,
        phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("plain")

def pytest_runtest_logreport(report):
    print("\\nVERDICT", report.outcome, report.nodeid)
"""
RIGHT, WRONG = (re.sub(r"⟨(.*?)\|(.*?)⟩", side, ANSWERS) for side in (r"\1", r"\2"))
NAMES = re.findall(r"(?:def |^)(test_\w+)", CHECKS, re.MULTILINE)


def render_checks(text):
    text = re.sub(r"^( *)# (\w+)$", r'\1@question("\2", points=1)', dedent(text), flags=re.MULTILINE)
    return IMPORTS + re.sub(r"^( *)def test_.*:$", r'\g<0>\n\1    "A title."', text, flags=re.MULTILINE)


def write_files(course, files):
    for path, text in files.items():
        (course / path).parent.mkdir(parents=True, exist_ok=True)
        (course / path).write_text(text)


def grade_source(grader, source):
    result = grader.grade(lambda: {"work.py": source.encode()})
    return result, {check.name: check for question in result.questions for check in question.checks}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    files = {
        "assignments/all/assignment.toml": 'impure = ["sort_rows"]\ncases = 30',
        "reference/all/solution.py": RIGHT,
        "reference/all/conftest.py": CONFTEST,
        "reference/all/test_all.py": render_checks(CHECKS),
    }
    write_files(course, files | {"right.py": RIGHT, "wrong.py": WRONG, "plain.py": PLAIN_PLUGIN})
    return course


@pytest.fixture(scope="module")
def graded(course, get_grader):
    """One grader runs them in this order, so that any state left by one student would show."""
    grader = get_grader(AnswerKey(Assignment.from_directory(course / "assignments" / "all")))
    crash = "import os\nclass Stack:\n    def __init__(self): os._exit(1)\nclass Vector(Stack): pass"
    sources = {"crashing": crash, "right": RIGHT, "wrong": WRONG, "right again": RIGHT}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.grading.stages.plan_substitutions", lambda *_: [])  # plain pytest has none
        return {name: grade_source(grader, source) for name, source in sources.items()}


@pytest.fixture(scope="module")
def plain(course):
    """The checks that each module fails under plain pytest."""
    command = [sys.executable, "-m", "pytest", "-s", "--tb=no", "--disable-plugin-autoload", "-pplain", "reference"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True, timeout=120).stdout
    reports = re.findall(r"^VERDICT (\w+) .*::(\w+)\[.*?(right|wrong)", output, re.MULTILINE)
    assert {name for _, name, _ in reports} == set(NAMES), output
    return {(name, side) for outcome, name, side in reports if outcome != "passed"}


@pytest.mark.parametrize("name", NAMES)
def test_the_verdict_is_plain_pytests(graded, plain, name):
    assert (name, "right") not in plain
    assert ((name, "wrong") in plain) == (name not in ("test_a_check_that_both_pass", "test_assume_away_the_fault"))
    for student in ("right", "wrong", "right again"):
        result, by_name = graded[student]
        expected = "failed" if (name, student) in plain else "passed"
        assert by_name[name].outcome == expected, f"{student}: {by_name[name].message}\n{result.staff_log}"


def test_a_crash_in_a_fixture_is_the_students(graded):
    result, by_name = graded["crashing"]
    assert (result.status, result.total) == ("graded", 0)
    assert by_name["test_conftest_fixture"].message.startswith("ended the Python process")


EXPECTED_FEEDBACK = {
    "test_bare_assert": "double(3)\nreturned 7\nexpected 6",
    "test_assert_with_message": "double(3)\nreturned an odd number.",
    "test_other_comparison": "double(3)\nreturned 7\nbut the check needs 7 < 7",
    "test_approx": "double(3.0)\nreturned 7.0\nexpected 6 ± 6.0e-06",
    "test_a_parameter_is_changed": "sort_rows([[3, 2]])\nled to [3, 2]\nexpected [2, 3]",
    "test_endless_generator": (
        "items1 = evens()\n[next(items1) for _ in range(3)]\nled to [0, 1, 2]\nexpected [0, 2, 4]"
    ),
    "test_closure": "function1 = compose(lambda x: x + 1, abs)\nfunction1(-2)\nreturned 1\nexpected 3",
    "test_objects_in_a_list": "result1 = corners(2)\nresult1[1].y\nreturned 0\nexpected 2",
    "test_raises_with_match": (
        "stack1 = Stack()\nstack1.pop()\nraised Empty: no\nexpected a message that matches 'empty'"
    ),
    "test_operators": (
        "vector1 = Vector(1, 2)\nvector2 = Vector(1, 1)\nvector1 += vector2\nisinstance(vector1, Vector)\n"
        "vector5 = Vector(2, 3)\nvector1 == vector5\nled to Vector(x=2, y=2)\nexpected Vector(x=2, y=3)"
    ),
    "test_frozen": "vector1 = Vector(1, 2)\nvector1.x = 0\ndid not raise FrozenInstanceError.",
}


@pytest.mark.parametrize("name", EXPECTED_FEEDBACK)
def test_a_failure_reads_well(graded, name):
    check = graded["wrong"][1][name]
    assert f"{check.call}\n{check.message}" == EXPECTED_FEEDBACK[name]


def evaluate_call(source, call):
    """The value of the call's last line, as a notebook would show it."""
    scope, (*before, last) = {"np": np, "pd": pd}, call.splitlines()
    exec("\n".join([source, *before]), scope)
    try:
        code = compile(last, "", "eval")
    except SyntaxError:
        return exec(last, scope)
    return eval(code, scope)


def test_every_shown_call_can_be_pasted(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for check in graded["wrong"][1].values():
        if check.outcome == "failed":
            assert check.call and "..." not in check.call, check
            if raised := re.match(r"raised (\w+)", check.message):
                with pytest.raises(Exception) as error:
                    evaluate_call(WRONG, check.call)
                assert error.typename == raised[1], check
                continue
            value = evaluate_call(WRONG, check.call)
            if (returned := re.match(r"returned (\d+)\n", check.message)) and "with patch" not in check.call:
                assert value == int(returned[1]), check


def test_a_drawn_function_is_shown_by_its_answers(graded):
    assert re.match(r"function1 = compose\(\{\d: \d\}\.get, lambda", graded["wrong"][1]["test_drawn_functions"].call)


SMALL = {
    "assignments/a/assignment.toml": "",
    "assignments/a/test_a.py": render_checks("# double\ndef test_one(student):\n    assert student.double(1) == 2"),
    "reference/a/solution.py": "def double(x):\n    return 2 * x\n",
}
SETTINGS, PUBLIC, SOLUTION = SMALL
HIDDEN, LESSON = "reference/a/test_hidden.py", "reference/a/lesson.md"


def make_key(course, additions):
    additions = {path: render_checks(text) if path in (PUBLIC, HIDDEN) else text for path, text in additions.items()}
    write_files(course, {path: f"{SMALL.get(path, '')}\n{additions.get(path, '')}" for path in SMALL | additions})
    return AnswerKey(Assignment.from_directory(course / "assignments" / "a"))


def render_check(*decorators, arguments="student", name="test_two", mark="# double"):
    return "\n".join([mark, *decorators, f"def {name}({arguments}):\n    pass"])


@pytest.mark.parametrize(
    ("file", "addition", "expected_message"),
    [
        (PUBLIC, render_check(mark="# duble"), "`duble`, which the solution does not define. Did you mean `double`?"),
        (PUBLIC, render_check(mark=""), "needs exactly one @question"),
        (PUBLIC, render_check(mark="@question('double')"), "missing 1 required keyword-only argument: 'points'"),
        (PUBLIC, render_check(mark="@question('double', points=-1)"), "0 points or more"),
        (PUBLIC, render_check(arguments="student, reference"), "asks for `reference`, which students never get"),
        (PUBLIC, "test_two = agrees_with_reference('double', 1, points=1)", "asks for `reference`"),
        (PUBLIC, "import solution", "imports `solution`, which students never get"),
        (PUBLIC, render_check(arguments=""), "does not ask for `student`"),
        (PUBLIC, render_check(arguments="student, x"), "`x`, which is neither a fixture nor drawn"),
        (PUBLIC, render_check(arguments="student, capfd"), "cannot capture a student's process"),
        (PUBLIC, render_check(name="test_one"), "`test_one` is defined twice"),
        (PUBLIC, render_check(name="check_two"), "would never run"),
        (HIDDEN, "agrees_with_reference('double', 1, points=1)", "would never run"),
        (HIDDEN, render_check("@pytest.mark.skip"), "is marked skip or xfail"),
        (HIDDEN, render_check("@pytest.mark.parametrize('x', [])", arguments="student, x"), "has no parameter values"),
        (HIDDEN, "pytest.importorskip('not_installed')", "skipped, which would change the total"),
        (HIDDEN, "import not_installed", "line 8: ModuleNotFoundError"),
        (HIDDEN, "def (", "line 8: invalid syntax"),
        ("reference/a/hidden_tests.py", render_checks(render_check()), "its checks would never run"),
        ("reference/a/tests/test_b.py", render_checks(render_check()), "its checks would never run"),
        ("assignments/a/conftest.py", "1 / 0", "line 2: ZeroDivisionError"),
        (SOLUTION, "def triple(x): ...", "`triple` has no check"),
        (SOLUTION, "LIMIT = 3", "`LIMIT` has no check"),
        (SOLUTION, "_LIMIT = nothing", "line 4: NameError"),
        (SOLUTION, "_TWO = 2\ndef double(x, by=_TWO): return by * x", "the stubs made from it raise NameError"),
        (SETTINGS, "baned = []", "Did you mean `banned`?"),
        (SETTINGS, "impure = ['duble']", "Did you mean `double`?"),
        (SETTINGS, "data = ['absent.csv']", "absent.csv, which is not there"),
        ("reference/a/mistakes.py", "from autograder.checks import *\nmistake('duble')(lambda: 0)", "not a question"),
        (LESSON, "```python\n# setup\n```", "exactly one cell `# exercise: double`"),
        (LESSON, "```python\n# exercise: double\n```", "must have a cell `# setup`"),
    ],
)
def test_an_authoring_error_is_one_line_with_its_file(tmp_path, file, addition, expected_message):
    with pytest.raises(UsageError) as error:
        audit_assignment(make_key(tmp_path, {file: addition}))
    assert file in str(error.value) and expected_message in str(error.value) and "\n" not in str(error.value)


def test_a_public_check_cannot_use_a_fixture_that_students_lack(tmp_path):
    fixture = "import pytest\n@pytest.fixture\ndef two(): return 2"
    with pytest.raises(UsageError, match=r"needs `two` from .*conftest\.py"):
        make_key(tmp_path, {"conftest.py": fixture, PUBLIC: render_check(arguments="student, two")})


def test_a_skipped_or_broken_check_leaves_the_total_unknown(tmp_path, get_grader):
    bodies = {
        "skips": "pytest.skip()",
        "xfails": "pytest.xfail()",
        "is_wrong": "assert student.double(1) == 3",
        "misspells": "student.duble(1)",
        "passes_an_object": "student.double(object())",
        "skips_wrong_answers": "student.double(5) == 10 or pytest.skip()",
        "breaks_on_wrong_answers": "assert student.double(5) == 10, misspelt",
    }
    text = "\n".join(render_check(name=f"test_{name}").removesuffix("pass") + body for name, body in bodies.items())
    result, by_name = grade_source(get_grader(make_key(tmp_path, {HIDDEN: text})), "def double(x): return 2")
    assert (result.status, result.total, result.max_points) == ("grader error", None, 1 + len(bodies))
    assert {name for name, check in by_name.items() if check.outcome == "error"} == {f"test_{n}" for n in bodies}
    assert "Did you mean `double`?" in result.staff_log and "type object cannot be passed" in result.staff_log


def test_a_check_that_works_only_in_its_own_process_fails_the_audit_and_no_student(tmp_path, get_grader):
    text = """
    # warn
    def test_warns(student):
        with pytest.warns(UserWarning):
            student.warn()
    """
    key = make_key(tmp_path, {SOLUTION: "import warnings\ndef warn(): warnings.warn('!')", HIDDEN: text})
    problem = audit_assignment(key).problems[-1]
    assert problem.startswith("test_hidden.py::test_warns fails on the solution when that runs in a process of its own")
    result, _ = grade_source(get_grader(key), key.assignment.solution_path.read_text())
    assert (result.status, result.total, result.staff_log) == ("grader error", None, problem)


def test_a_limit_that_the_solution_passes_is_a_grader_error(tmp_path, get_grader):
    text = "# text\ndef test_long(student):\n    assert len(student.text()) == 5_000_000"
    key = make_key(tmp_path, {SOLUTION: "def text(): return 'x' * 5_000_000", HIDDEN: text})
    result, _ = grade_source(get_grader(key), key.assignment.solution_path.read_text())
    assert (result.status, result.total) == ("grader error", None)


def test_a_hint_must_fit_the_calls_that_a_check_did_not_reach(tmp_path, get_grader):
    text = "# is_even\ndef test_parity(student):\n    assert student.is_even(2)\n    assert not student.is_even(3)"
    mistakes = "from autograder.checks import *\n@mistake('is_even', 'Reversed.')\ndef odd(n): return n % 2 == 1"
    files = {SOLUTION: "def is_even(n): return n % 2 == 0", HIDDEN: text, "reference/a/mistakes.py": mistakes}
    grader = get_grader(make_key(tmp_path, files))
    for body, hint in {"bool(n & 1)": "Reversed.", "False": ""}.items():
        assert grade_source(grader, f"def is_even(n): return {body}")[0].questions[1].hint == hint


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("try_it.py", "import sys\ndef double(x): return x + x"),
        ("mistakes.py", "@mistake('double')\ndef triple(x): return 3 * x"),
    ],
)
def test_answers_left_in_the_public_directory_stop_the_build(tmp_path, name, content):
    write_files(tmp_path, SMALL | {f"assignments/a/{name}": content})
    with pytest.raises(UsageError, match=f"{name} seems to hold answers"):
        build_zips(Assignment.from_directory(tmp_path / "assignments" / "a"), tmp_path / "dist")
    assert not (tmp_path / "dist").exists()


def test_the_audit_takes_no_side_effect_for_an_empty_answer(tmp_path):
    text = """
    # hello
    def test_prints(student, capsys):
        student.hello()
        assert capsys.readouterr().out == "hello"

    # twice
    def test_calls_back(student):
        calls = []
        student.twice(lambda: calls.append(1))
        assert calls == [1, 1]
    """
    solution = "def hello(): print(end='hello')\ndef twice(action): action(), action()"
    assert audit_assignment(make_key(tmp_path, {SOLUTION: solution, HIDDEN: text})).problems == []


@pytest.mark.parametrize("name", ["two words", "class", "random", "solution", "test_a", "a"])
def test_new_refuses_a_name_that_cannot_work(tmp_path, name):
    write_files(tmp_path, SMALL)
    with pytest.raises(UsageError, match=name):
        start_assignment(tmp_path, name)
    assert sum(path.is_file() for path in tmp_path.rglob("*")) == len(SMALL)
