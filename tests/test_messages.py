"""A failure's message names its cause, and its call reproduces it."""

import ast
import re
from collections.abc import Iterator

import numpy as np
import pytest
from conftest import COURSE_ASSIGNMENTS, get_answer_key, get_failed_questions
from fast_assignment import write_files

from autograder.assignment.directory import Assignment
from autograder.checks import assert_close, assert_same, from_expression
from autograder.checks.expressions import find_expression
from autograder.client.callbacks import REJECTED_CALL
from autograder.grading.answer_key import AnswerKey
from autograder.reports.text import format_question
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.codecs.references import EncodedIterator, Reference
from autograder.rpc.failures import BannedCall, truncate_text
from autograder.rpc.messages import Raised
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.check_runner import CheckRunner
from autograder.runner.reproduction import format_calls
from autograder.runner.shrinking import shrink_first_failure

SOLUTION = """
import random
import numpy as np
def top_k(items, k):
    return sorted(items, reverse=True)[:k]

def take(items, k):
    return sorted(items, reverse=True)[:k]

def successors(n):
    return [*range(1, n), None]

def draw(rng):
    return rng.random()

def squares(n):
    return [i * i for i in range(n)]

def toss():
    return np.random.randint(1000), random.random()
"""
CHECKS = """
import random
import numpy as np
from hypothesis import given, strategies as st
from autograder.checks import agrees_with_reference, assert_same, question

test_top = agrees_with_reference("top_k", st.lists(st.integers()), st.integers(0, 9), points=1)

lists = st.lists(st.integers(-9, 9), max_size=9)

@question("take", points=1)
@given(arguments=lists.flatmap(lambda items: st.tuples(st.just(items), st.integers(0, len(items)))))
def test_take_items(student, reference, arguments):
    "It takes the k greatest items."
    assert_same(student.take(*arguments), reference.take(*arguments))

@question("successors", points=1)
def test_chain(student):
    "Following the links visits every node."
    links, node, visited_count = student.successors(3), 0, 0
    while node is not None:
        node, visited_count = links[node], visited_count + 1
    assert visited_count == 3

@question("draw", points=1)
def test_two_draws(student):
    "Each call draws again."
    rng = np.random.default_rng(0)
    return student.draw(rng) != student.draw(rng)

@question("squares", points=1)
def test_squares(student):
    "The squares."
    assert student.squares(3) == [0, 1, 4]

@question("toss", points=1)
def test_seeded(student):
    "It draws from the global generators."
    np.random.seed(1), random.seed(2)
    assert student.toss() == (37, random.Random(2).random())
    assert np.random.randint(1000) == 235
"""
MAX_CALL_LENGTH = 1500
NO_VALUE = "has no value yet: no line that sets it has run."


@pytest.fixture(scope="module")
def grade_source(tmp_path_factory, get_grader):
    files = {
        "assignments/task/assignment.toml": "[limits]\nquestion_seconds = 1",
        "reference/task/solution.py": SOLUTION,
        "reference/task/test_hidden.py": CHECKS,
    }
    course = write_files(tmp_path_factory.mktemp("course"), files)
    grader = get_grader(AnswerKey(Assignment.from_directory(course / "assignments" / "task")))

    def grade_source(source):
        name = ast.parse(source).body[-1].name
        others = [ast.unparse(node) for node in ast.parse(SOLUTION).body if getattr(node, "name", "") != name]
        return grader.grade(lambda: {"task.py": "\n".join([source, *others]).encode()})

    return grade_source


def get_failure(result):
    [failure] = [question.first_failure for question in result.questions if question.first_failure]
    return failure


@pytest.mark.parametrize(
    ("body", "call", "message"),
    [
        ("return sorted(items, reverse=true)[:k]", "top_k([], 0)", "'true' is not defined. Did you mean: 'True'?\n"),
        ("return items.coppy()", "top_k([], 0)", "Did you mean '.copy'"),
        ("return items.copy", "top_k([], 0)", "Are the brackets that call it missing?"),
        ("return [max(0, x) for x in sorted(items)[::-1][:k]]", "top_k([-1], 1)", "returned [0]\nexpected [-1]"),
        ("return items[:].sort()", "top_k([], 0)", "[]\nLine 2 takes the result of `.sort()`, which changes its"),
        ("best = items[:]\n best = best.sort()\n return best", "top_k([], 0)", "Line 3 takes the result of `.sort()`"),
        ("print(items)", "top_k([], 0)", "Is a `return` missing? Printing a value does not return it."),
        ("if items: return items", "top_k([], 0)", "can end without reaching one."),
        ("for x in items: return [x]", "top_k([], 0)", "as when the loop on line 2 finishes or never starts."),
        ("if k: return items[:].sort()", "top_k([], 0)", "returns None.\nThe function can also end without"),
        ("if k: return []\n return", "top_k([], 0)", "The `return` on line 3 has no value"),
        (
            "items.append(0)\n return items",
            "top_k([], 0)",
            "returned [0]\nexpected []\n(length 1 where it should be 0)\n"
            "It also changed its argument `items` from [] to [0]",
        ),
        (
            "items.sort(reverse=True)\n return items[:k]",
            "top_k([0, 1], 0)",
            "changed its argument `items` from [0, 1] to [1, 0]\nWork on a copy",
        ),
    ],
)
def test_the_message_names_the_cause(grade_source, body, call, message):
    failure = get_failure(grade_source(f"def top_k(items, k):\n {body}"))
    assert failure.call == call
    assert message in failure.message


@pytest.mark.parametrize(
    "body",
    ["return None", "while True: return None", "for _ in items: pass\n else: return None", "return None\n 'Text.'"],
)
def test_an_explicit_none_is_not_called_a_missing_return(grade_source, body):
    failure = get_failure(grade_source(f"def top_k(items, k):\n {body}"))
    assert re.fullmatch(r"returned None\nexpected \[\]\nLine \d returns None\.", failure.message)
    assert (failure.actual, failure.expected) == ("None", "[]")


@pytest.mark.parametrize(
    ("body", "explanation"),
    [
        ("i = k + 1\n return items[i]", "where items = [], i = 1"),
        ("a, b = np.ones((2, 3)), [0] * 999\n return a @ b", "where a has shape (2, 3), b is a list of length 999"),
        ("raise ValueError(k)", ""),
        ("class Own:\n  def __repr__(self): raise SystemExit\n own = Own()\n return own[k]", "where k = 0"),
        ("for i in items: pass\n return i", f"`i` {NO_VALUE} It is set inside the loop on line 2, which may run zero"),
        ("result = []\n resultt += [1]", f"`resultt` {NO_VALUE} Did you mean `result`?"),
        ("sum = sum(items)", f"where items = []\n`sum` {NO_VALUE} The function sets it somewhere, so it does not"),
        ("if k: best = 1\n return [x for x in best]", f"`best` {NO_VALUE}"),
        ("items = items[:].sort()\n return items[:k]", "where items = None, k = 0\nLine 2 takes the result of `.sort"),
        ("return items[:].sort().copy()", "where items = []\nLine 2 takes the result of `.sort()`"),
        ("return items.copy.pop()", "where items = []\n`copy` is a function, not its result. Are the brackets"),
        ("best = items.copy\n return len(best)", "`best` holds the function `copy`, not its result."),
        ("best = []\n best += k", "where best = [], k = 0\n`+=` joins two lists. To add one item, use `best.append"),
        ("for x in list: pass", "`list` is the name of one of Python's types"),
        ("for x in k: pass", "where k = 0\nA loop cannot go through a number. To count up to it, use `range(k)`."),
        ("items.append[k]", "where items = [], k = 0\nA method is called with round brackets: `.append(...)`."),
    ],
)
def test_an_exception_shows_the_values_on_its_line_and_its_cause(grade_source, body, explanation):
    failure = get_failure(grade_source(f"def top_k(items, k):\n {body}"))
    actual = "\n".join(failure.message.splitlines()[2:])
    assert actual.startswith(explanation) and bool(actual) == bool(explanation)


def test_a_loop_is_not_blamed_for_a_variable_that_is_also_set_outside_it(grade_source):
    source = "def top_k(items, k):\n if k: best = []\n for x in items: best = [x]\n return best"
    assert get_failure(grade_source(source)).message.endswith(NO_VALUE)


def test_shrinking_restarts_from_a_shorter_case_where_hypothesis_stops_early(grade_source):
    failure = get_failure(grade_source("def take(items, k):\n return [max(0, x) for x in sorted(items)[::-1][:k]]"))
    assert failure.call == "take([-1], 1)"


def test_a_failure_carries_its_exception_and_location(grade_source):
    failure = get_failure(grade_source("def top_k(items, k):\n return items[k]"))
    assert (failure.exception, failure.location.line_number, failure.location.function_name) == (
        "IndexError",
        2,
        "top_k",
    )


def test_a_check_that_loops_on_a_wrong_answer_fails_that_question_alone(grade_source):
    result = grade_source("def successors(n):\n return [(i + 1) % n for i in range(n)]")
    assert get_failed_questions(result) == {"successors"}
    assert get_failure(result).call == "successors(3)"
    assert "cycle" in get_failure(result).message


def test_a_check_that_returns_false_fails_and_shows_one_shared_generator(grade_source):
    failure = get_failure(grade_source("def draw(rng):\n return 0.5"))
    assert failure.call == "rng = np.random.default_rng(0)\ndraw(rng)\ndraw(rng)"


@pytest.mark.parametrize(
    ("source", "failed_questions"),
    [
        ("import functools\n@functools.cache\ndef squares(n): return [i * i for i in range(n)]", {"squares"}),
        ("cache = {}\ndef squares(n): return cache.setdefault(n, [i * i for i in range(n)])", {"squares"}),
        ("cache = {}\ndef squares(n): return cache.setdefault(n, [i * i for i in range(n)])[:]", set()),
        ("TABLE = {3: [0, 1, 4]}\ndef squares(n): return TABLE[n]", set()),
    ],
)
def test_a_cached_list_may_not_be_returned_twice(grade_source, source, failed_questions):
    assert get_failed_questions(grade_source(source)) == failed_questions


def test_a_checks_seeds_reach_the_students_code_and_its_failing_call(grade_source):
    assert (
        get_failed_questions(grade_source("def toss():\n return np.random.randint(0, 1000), random.random()")) == set()
    )
    failure = get_failure(grade_source("def toss():\n return np.random.randint(999), 0.5"))
    assert failure.call == "np.random.seed(1)\nimport random; random.seed(2)\ntoss()"


def test_the_default_title_states_a_requirement(grade_source):
    assert "must" in format_question(grade_source("def top_k(items, k):\n return 1").questions[0]).splitlines()[0]


@pytest.mark.parametrize("compare", [lambda a, b: assert_close(a, b, atol=1e-12), assert_same])
def test_rounding_noise_is_not_shown_as_the_expected_value(compare):
    with pytest.raises(AssertionError, match=r"expected \[1\.0, 0\.0\]"):
        compare([1.0, 1.0], [1.0, np.cos(np.pi / 2)])


@pytest.mark.parametrize(
    "source",
    ["np.arange(500)", "np.linspace(0.0, 1.0, 1000)", "np.full((9, 9), 0.5)", "list(range(5, 500, 5))", "['a'] * 50"],
)
def test_a_regular_input_is_shown_as_an_expression(source):
    assert find_expression(eval(source)) == source


def test_any_input_is_shown_as_the_expression_that_made_it():
    source = "np.random.default_rng(7).normal(size=(300, 3))"
    value = from_expression(source)
    assert (find_expression(value.copy()), find_expression(value + 1)) == (source, "")


def test_a_tuple_of_large_inputs_is_shown_as_one_expression():
    source = "tuple(np.random.default_rng(8).normal(size=(2, 300)))"
    x, y = from_expression(source)
    assert (find_expression((x, y)), find_expression((y, x)), find_expression(y)) == (source, "", f"({source})[1]")


class ComparisonCodec(ValueCodec):
    """Decodes an iterator to its items, and any other object to its type's name."""

    def decode_reference(self, reference: Reference):
        if isinstance(reference, EncodedIterator):
            return self.decode_values(reference.items)
        return reference.description.split()[0]


def encode_outcome(value):
    if isinstance(value, Exception):
        return type(value).__name__, truncate_text(str(value))
    try:
        return to_canonical_bytes(ValueCodec().encode_value([*value] if isinstance(value, Iterator) else value))
    except TypeError:  # it is not plain data
        return encode_outcome(type(value).__name__)


def encode_recorded_outcome(record):
    if isinstance(record.response, Raised):
        return record.response.exception.hierarchy.name, record.response.exception.text
    if record.response is None:  # a callback of the check ended the call
        return "AssertionError", REJECTED_CALL
    value = ComparisonCodec().decode_value(record.returned.value)
    return encode_outcome(value[0] if record.request.repeat_count == 1 else value)  # one repeat is shown as a call


def reproduce_outcome(call_text, namespace):
    """Return the value of the last line, or the exception that it raises."""
    module = ast.parse(call_text)
    block = module.body[-1].body if isinstance(module.body[-1], ast.With) else module.body
    block[-1] = ast.parse(f"outcome = {ast.unparse(block[-1].value)}")
    try:
        exec(ast.unparse(module), namespace)
    except Exception as error:
        return error
    return namespace["outcome"]


def find_shown_failure(runner, checks):
    """Return the failure that a student sees: the first one, shrunk."""
    verdicts = ({prepared: failure} for prepared in checks if (failure := runner.run_check(prepared).failure))
    [failure] = shrink_first_failure(runner, next(verdicts)).values()
    return failure


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_the_failing_call_of_every_known_mistake_is_short_and_reproduces(name):
    key, problems = get_answer_key(name), {}
    for known in key.known_answers:
        if known.is_right:
            continue
        session = key.create_session({known.question: known.answer})
        checks = key.prepare_checks(key.questions[known.question])
        with session.isolate_student_code():
            failure = find_shown_failure(CheckRunner(session, key.reference), checks)
            call_text = format_calls(failure.transcript)
            if len(call_text) > MAX_CALL_LENGTH or "..." in call_text:
                problems[known.name] = f"{len(call_text)} characters: {call_text}"
                continue
            if failure.error_type is BannedCall:  # the message is about how the result was computed
                continue
            namespace = key.solution | {"np": np, known.question: known.answer}
            first, second = (encode_outcome(reproduce_outcome(call_text, dict(namespace))) for _ in range(2))
        if first != second and "`rng`" in failure.message:  # the message says that equal calls give unequal results
            continue
        if not first == second == encode_recorded_outcome(failure.transcript.records[-1]):
            problems[known.name] = f"{call_text}\ngave {first!r:.200}"
    assert problems == {}
