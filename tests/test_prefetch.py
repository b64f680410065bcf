"""Prefetching, the pass cache and case replay change no verdict and reveal no answer."""

import multiprocessing
from dataclasses import replace
from textwrap import dedent

import pytest
from conftest import COURSE_ASSIGNMENTS, get_answer_key, get_failed_questions
from fast_assignment import linux_only
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument, Unsatisfiable

from autograder.assignment.directory import Assignment
from autograder.client.prefetch import FIRST_BATCH_SIZE, CallPrefetcher, CallRecording, PassCache
from autograder.client.session import BatchResponses
from autograder.grading.answer_key import AnswerKey
from autograder.rpc.codecs.references import GlobalName
from autograder.rpc.messages import Call, Returned
from autograder.runner.cases import CaseSet

RIGHT = "def double(x): return [2 * item for item in x]\ndef quadruple(x): return double(double(x))"
CHECKS = """
from autograder.checks import question

@question("double", points=1)
def test_twice(student):
    "A title."
    assert len(student.double([0, *student.double([7001])])) == 2

@question("double", points=1)
def test_many(student):
    "A title."
    for x in range(1, 40, 2):
        assert student.double([x]) == [2 * x]

@question("quadruple", points=1)
def test_four(student):
    "A title."
    assert student.quadruple([3]) == [12]
"""
SHORT_LIMIT = "[limits]\nquestion_seconds = 1"
# Right, unless it can find its first answer in the message that asks for it.
INSPECTS_ITS_REQUEST = """
import sys
asked = []
def double(x):
    frame = sys._getframe()
    while "channel" not in frame.f_locals:
        frame = frame.f_back
    assert asked or (14002).to_bytes(2, "big") not in frame.f_locals["channel"].last_received
    asked.append(x)
    return [2 * item for item in x]
"""


def make_key(tmp_path, checks, settings=""):
    files = {
        "assignments/a/assignment.toml": settings,
        "assignments/a/test_a.py": checks,
        "reference/a/solution.py": RIGHT,
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    return AnswerKey(Assignment.from_directory(tmp_path / "assignments" / "a"))


def make_grade_function(tmp_path, get_grader, checks=CHECKS, settings=""):
    grader = get_grader(make_key(tmp_path, checks, settings))
    return lambda changes="": grader.grade(lambda: {"a.py": f"{RIGHT}\n{dedent(changes)}".encode()})


@pytest.fixture
def grade_small(tmp_path, get_grader):
    return make_grade_function(tmp_path, get_grader)


@linux_only
@pytest.mark.parametrize("is_guarded", [True, False])
def test_no_request_in_a_batch_holds_an_answer(grade_small, monkeypatch, is_guarded):
    failed_questions = set() if is_guarded else {"double"}
    if not is_guarded:
        from_calls = CallRecording.from_calls
        monkeypatch.setattr(CallRecording, "from_calls", lambda name, calls, _: from_calls(name, calls, range(100)))
    assert get_failed_questions(grade_small(INSPECTS_ITS_REQUEST)) == failed_questions
    assert get_failed_questions(grade_small()) == set()
    assert (
        get_failed_questions(grade_small(INSPECTS_ITS_REQUEST)) == failed_questions
    )  # now that these responses are in the pass cache


@linux_only
@pytest.mark.parametrize("wrong_at", [1, 5, 7, 37])
def test_cached_passes_hide_no_mistake(grade_small, wrong_at):
    wrong = f"def double(x): return [2 * item + (item == {wrong_at}) for item in x]"
    assert [get_failed_questions(grade_small(source)) for source in ("", wrong, wrong, "")] == [
        set(),
        {"double"},
        {"double"},
        set(),
    ]


@linux_only
def test_prefetched_calls_count_against_the_time_limit(tmp_path, get_grader):
    """No batch is slow enough to be cut short, and all have passed before, but together they are."""
    short = '@question("double", points=1)\ndef test_{}(student):\n    "A title."\n    assert student.double([1])\n'
    grade = make_grade_function(tmp_path, get_grader, CHECKS + "".join(map(short.format, range(60))), SHORT_LIMIT)
    slow = """
        import time
        def double(x):
            end = time.process_time() + 0.015 * (x == [1])
            while time.process_time() < end: pass
            return [2 * item for item in x]
    """
    assert get_failed_questions(grade()) == set()
    assert "time limit" in grade(slow).questions[0].first_failure.message


@linux_only
def test_a_repeated_call_to_a_substitute_gets_a_result_of_its_own(grade_small):
    result = grade_small("""
        def double(x): return x
        def quadruple(x):
            double(x).clear()
            double(x).clear()
            return double(double(x))
    """)
    assert get_failed_questions(result) == {"double"}
    assert result.questions[1].substituted_names == ("double",)


def run_doubling_check(recording, pass_cache, answer):
    """Return how many calls were prefetched, and how many responses the check had to examine."""
    sent_calls = []

    def send_batch(calls):
        sent_calls.extend(calls)
        responses = [Returned(answer(call.arguments[0])) for call in calls]
        return BatchResponses(repr(responses).encode(), responses)

    prefetcher, examined_count = CallPrefetcher(recording, pass_cache, send_batch), 0
    if not prefetcher.is_cached_pass():
        for call in recording.calls:
            examined_count += 1
            if prefetcher.take_response(call, may_send=True).value != 2 * call.arguments[0]:
                break
        else:
            prefetcher.record_pass()
    return len(sent_calls), examined_count


@pytest.fixture
def recording():
    return CallRecording.from_calls("test_double", map(make_call, range(50)), range(50))


def make_call(x, name="double"):
    return Call(GlobalName(name), [x])


@pytest.mark.parametrize(
    ("decorator", "body", "first_batch"),
    [
        ("", "student.double(student.double([1]))", [[1]]),
        ("", "student.double([3] if student.double([1]) else [5])", [[1]]),
        ("", "student.double([1]), student.double([3])", [[1]]),
        ("@pytest.mark.parametrize('x', [1, 2])", "student.double(student.double([x]))", [[1]]),
        ("@pytest.mark.parametrize('x', [1, 2])", "student.double([x])", [[1], [2], [2]]),
    ],
)
def test_only_the_first_call_of_a_case_joins_an_earlier_batch(tmp_path, decorator, body, first_batch):
    parameters = "student, x" if decorator else "student"
    check = (
        f'import pytest\n@question("double", points=1)\n{decorator}\ndef test_last({parameters}):\n "A title."\n {body}'
    )
    key = make_key(tmp_path, CHECKS + check)
    prepared = key.prepare_checks(key.questions["double"])[-1]
    assert [call.arguments[0].items for call in prepared.recording.batches[0]] == first_batch


def test_hint_matching_never_sends_another_questions_answer():
    calls = [make_call(1), make_call(2, "halve"), make_call(2, "halve")]
    assert CallRecording.from_calls("test", calls, {0, 2}).list_safe_calls("halve") == calls[:1]


@pytest.mark.parametrize(("argument", "is_answered"), [(0, True), (0.0, False), (False, False)])
def test_a_prefetched_response_answers_only_an_identical_call(recording, argument, is_answered):
    prefetcher = CallPrefetcher(recording, None, lambda calls: BatchResponses(b"sent", [Returned(0)]))
    assert bool(prefetcher.take_response(make_call(argument), may_send=True)) == is_answered


def test_an_early_failure_saves_the_remaining_calls(recording):
    assert run_doubling_check(recording, PassCache(), lambda x: -1) == (FIRST_BATCH_SIZE, 1)


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_processes_share_the_pass_cache(recording):
    cache, double = PassCache(), lambda x: 2 * x
    other = multiprocessing.get_context("fork").Process(target=run_doubling_check, args=(recording, cache, double))
    other.start()
    other.join(30)
    assert run_doubling_check(recording, cache, double) == (50, 0)
    assert run_doubling_check(recording, None, double) == (50, 50)
    assert run_doubling_check(replace(recording, check_id="another"), cache, double) == (50, 50)


def list_explored_cases(cases):
    visited = []
    cases.explore(visited.append)
    return visited


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_the_cases_are_those_that_given_would_run(name):
    case_sets = {
        v.cases for checks in get_answer_key(name).questions.values() for check in checks for v in check.variants
    }
    for cases in (cases for cases in case_sets if cases.is_property):
        assert repr(cases.all_cases) == repr(list_explored_cases(cases))


@st.composite
def rising_pairs(draw):
    low, high = draw(st.integers()), draw(st.integers())
    assume(low < high)
    return low, high


def test_a_strategy_may_reject_cases():
    cases = CaseSet(given(rising_pairs(), st.text().filter(str.isalpha))(lambda pair, text: None), [], 0)
    assert len(cases.all_cases) > 20
    assert cases.all_cases == list_explored_cases(cases)


@pytest.mark.parametrize(
    ("strategy", "error"),
    [(st.integers(0, 9).filter(lambda x: str(x) == "ten"), Unsatisfiable), (3, InvalidArgument)],
)
def test_a_check_without_cases_does_not_pass(strategy, error):
    with pytest.raises(error):
        assert CaseSet(given(x=strategy)(lambda x: None), [], 0).all_cases
