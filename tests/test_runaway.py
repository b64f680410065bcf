"""Code that exceeds a limit, or writes to the grader's pipe, fails only its own question and is cleaned up."""

import random
import typing
from contextlib import ExitStack, closing, contextmanager, suppress

import msgspec
import psutil
import pytest
from conftest import get_failed_questions
from fast_assignment import (
    get_failure_message,
    get_fast_key,
    has_exited,
    linux_only,
    make_grade_function,
    make_module,
    prepend_to_solution,
    wait_until,
)

from autograder.grading.grader import Grader
from autograder.reports.gradescope import build_results_json
from autograder.reports.pages import render_feedback_page
from autograder.rpc.codecs.references import EncodedException, EncodedInstance, ReceiverReference, SenderReference
from autograder.rpc.messages import CallTarget, WorkerMessage
from autograder.sandbox.launcher import Confinement, Launcher

pytestmark = linux_only
PRELUDE = "import ctypes, gc, itertools, multiprocessing, os, signal, subprocess, sys, threading, time\nretained = []"
TIMEOUT_MESSAGE, QUOTA_MESSAGE, VALUE_LIMIT_MESSAGE = (
    "time limit of 0.4 s",
    "too many files, or more than 2 MB",
    "the limit is 1 MB for one value",
)


@pytest.fixture
def grader(get_grader):
    return get_grader(get_fast_key())


@contextmanager
def assert_workers_cleaned_up(launcher, on_start=lambda worker: None):
    """On exit, every worker that was started has exited, and its temporary directory is removed."""
    workers, start = [], launcher.start_worker

    def start_and_record(*arguments):
        workers.append(start(*arguments))
        on_start(workers[-1])
        return workers[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launcher, "start_worker", start_and_record)
        yield
    assert workers
    wait_until(lambda: all(has_exited(worker.process) and not worker.temp_directory.exists() for worker in workers))


RUNAWAY_CASES = {
    "loop": ("while True:\n    pass", TIMEOUT_MESSAGE),
    "loop that catches everything": (
        "while True:\n    try:\n        sum(range(10**12))\n    except BaseException:\n        pass",
        TIMEOUT_MESSAGE,
    ),
    "sleep": ("signal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(100)", TIMEOUT_MESSAGE),
    "deadlock": ("lock = threading.Lock()\nlock.acquire()\nlock.acquire()", TIMEOUT_MESSAGE),
    "endless printing": ("while True:\n    print('x' * 1000)", TIMEOUT_MESSAGE),
    "recursion": ("make_data(n, noise, rng)", "RecursionError"),
    "deeper recursion": ("sys.setrecursionlimit(10**8)\nlist(map(make_data, [n], [noise], [rng]))", ""),
    "segfault": ("ctypes.string_at(0)", "crashed Python (Segmentation fault)"),
    "exit": ("os._exit(0)", "ended the Python process"),
    "sys.exit": ("sys.exit(3)", "SystemExit"),
    "one allocation": ("np.ones(10**9)", "MemoryError"),
    "many allocations": ("for _ in range(10**4):\n    retained.append(bytearray(10**5))", "memory"),
    "large value": ("return np.zeros(10**6)", VALUE_LIMIT_MESSAGE),
    "endless value": ("return itertools.count()", ""),
    "circular value": ("retained.append(retained)\nreturn retained", "RecursionError"),
    "large error": ("raise ValueError('x' * 10**7)", "ValueError: xxx"),
    "large file": ("with open('big', 'wb') as file:\n    file.write(bytes(10**7))", "too large"),
    "full disk": (
        "for i in range(50):\n    with open(str(i), 'wb') as f:\n        f.write(bytes(10**6))",
        QUOTA_MESSAGE,
    ),
    "many files": ("for i in range(2100):\n    open(str(i), 'w').close()", "was stopped"),
    "nested directories": ("for _ in range(1100):\n    os.mkdir('d')\n    os.chdir('d')\nos._exit(0)", ""),
    "unreadable directory": ("os.mkdir('d', 0)\nreturn", ""),
    "open files": ("for _ in range(500):\n    retained.append(open(os.devnull))", "Too many open files"),
    "fork": ("for _ in range(20):\n    os.fork() or os._exit(0)", "PermissionError"),
    "subprocess": ("subprocess.run(['true'])", "PermissionError"),
    "threads": ("for _ in range(200):\n    threading.Thread(target=time.sleep, args=[9]).start()", "thread"),
    "loop in a pool": ("multiprocessing.Pool(8).map(exec, ['while 1: 0'] * 8)", TIMEOUT_MESSAGE),
    "allocation in a pool": ("multiprocessing.Pool(8).map(np.ones, [10**9] * 8)", "MemoryError"),
    "processes": ("for _ in range(200):\n    multiprocessing.Process(target=time.sleep, args=[9]).start()", "thread"),
    "background loop": ("retained or threading.Thread(target=exec, args=['while 1: 0', {}]).start()\nreturn", ""),
}


@pytest.mark.parametrize(("code", "message"), RUNAWAY_CASES.values(), ids=RUNAWAY_CASES)
def test_runaway_code_fails_only_its_own_question(grader, code, message):
    needs_memory_and_disk = prepend_to_solution("bytearray(2 * 10**5), open('small', 'w').close()", "rmse")
    with assert_workers_cleaned_up(grader.launcher):
        result = make_grade_function(grader)(
            make_module(top=PRELUDE, make_data=prepend_to_solution(code), rmse=needs_memory_and_disk), hidden=False
        )
    assert get_failed_questions(result) == {"make_data"}
    assert message.lower() in get_failure_message(result).lower()
    assert len(get_failure_message(result)) < 3100


def test_100_mb_of_printing_fails_no_question(grader):
    code = "if not retained:\n    retained.extend(print('x' * 10**5) or os.write(2, b'x') for _ in range(1000))"
    assert not get_failed_questions(
        make_grade_function(grader)(make_module(top=PRELUDE, make_data=prepend_to_solution(code)))
    )


def test_a_loop_in_one_function_does_not_fail_its_callers(grader):
    result = make_grade_function(grader)(
        make_module(rmse="def rmse(y, y_pred):\n    while True:\n        pass"), hidden=False
    )
    assert get_failed_questions(result) == {"rmse"}


CPU_BOUND_CODE = """
def consume_cpu():
    while time.process_time() < 0.1:
        pass

def consume_cpu_in_thread():
    thread = threading.Thread(target=consume_cpu)
    thread.start()
    thread.join()
"""


@pytest.mark.parametrize("call", ["consume_cpu()", "time.process_time() < 0.1 and consume_cpu_in_thread()"])
def test_cpu_contention_changes_no_grade(grader, call):
    """The worker gets a ninth of a core, so that its 0.1 s of work takes about twice the limit."""
    core = psutil.Process().cpu_affinity()[-1:]
    busy_loop_command = ["sh", "-c", "ulimit -t 10; while :; do :; done"]
    [program], _ = grader.selector.select_programs(
        {"polyfit.py": make_module(PRELUDE + CPU_BOUND_CODE, rmse=prepend_to_solution(call, "rmse")).encode()}
    )
    with ExitStack() as stack:
        for _ in range(8):
            competitor = stack.enter_context(
                psutil.Popen(busy_loop_command, start_new_session=True)
            )  # Linux shares a core by session
            stack.callback(competitor.kill)
            competitor.cpu_affinity(core)
        with assert_workers_cleaned_up(grader.launcher, lambda worker: worker.process.cpu_affinity(core)):
            assert not get_failed_questions(grader.grade_program(program, {"rmse": grader.key.questions["rmse"]}))


def test_unconfined_code_is_isolated_and_has_a_timeout(tmp_path):
    orphan = f"""
        if not os.fork():
            if not os.fork():
                print(os.getpid(), file=open({str(tmp_path / "pids")!r}, "a"), flush=True)
                time.sleep(60)
            os._exit(0)
        time.sleep(60)
    """
    with (
        closing(Launcher(get_fast_key().assignment, Confinement.NONE, [])) as launcher,
        assert_workers_cleaned_up(launcher),
    ):
        result = make_grade_function(Grader(get_fast_key(), launcher))(
            make_module(top=PRELUDE, make_data=prepend_to_solution(orphan))
        )
    assert get_failed_questions(result) == {"make_data"}
    assert TIMEOUT_MESSAGE in get_failure_message(result)
    for pid in (tmp_path / "pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(pid))
            wait_until(lambda process=process: has_exited(process), 10)


CHANNEL_ACCESS_CODE = f"""{PRELUDE}
frame = sys._getframe()
while "channel" not in frame.f_locals:
    frame = frame.f_back
channel = frame.f_locals["channel"]

def send_bytes(data):
    channel.outgoing.write(data)
    channel.outgoing.flush()
"""


def frame_message(content):
    content = content if isinstance(content, bytes) else msgspec.msgpack.encode(content)
    return len(content).to_bytes(8, "big") + content


FIRST_OBJECT = ReceiverReference(0)
MALFORMED_MESSAGES = {
    "garbage": "send_bytes(b'not a message at all')",
    "half a header": "send_bytes(bytes(3))\nos._exit(0)",
    "half a message": f"send_bytes({frame_message(['Returned'] * 9)[:20]})\ntime.sleep(100)",
    "no message": f"send_bytes({frame_message(b'')})",
    "not a list": f"send_bytes({frame_message({'score': 30})})",
    "closed": "os.closerange(3, 64)",
    "flood": "while True:\n    send_bytes(b'\\1' * 10**5)",
    "deep": "send_bytes((10**5).to_bytes(8, 'big') + b'\\x91' * 10**5)",
    "false array lengths": "send_bytes((10**6).to_bytes(8, 'big') + b'\\xdd\\0\\x0f\\0\\0' * 400 + bytes(998_000))",
    "a call to the solution": f"send_bytes({frame_message(['Call', ['SubstituteName', 'make_data'], []])})",
    "a getattr call": f"send_bytes({frame_message(['Call', ['Operation', 'getattr'], [FIRST_OBJECT, 'x']])})",
    "a flood of calls": f"while True:\n    send_bytes({frame_message(['Call', FIRST_OBJECT, []])})",
}


@pytest.mark.parametrize("code", MALFORMED_MESSAGES.values(), ids=MALFORMED_MESSAGES)
def test_malformed_message_fails_only_its_own_question(grader, code):
    with assert_workers_cleaned_up(grader.launcher):
        assert get_failed_questions(
            make_grade_function(grader)(make_module(top=CHANNEL_ACCESS_CODE, make_data=prepend_to_solution(code)))
        ) == {"make_data"}


FORGERY_CODE = """
CLIENT_MESSAGE_DECODER = sys.modules["autograder.rpc.channel"].CLIENT_MESSAGE_DECODER

def send_forgeries(*arguments):
    for response in itertools.cycle(responses[len(channel.last_received) % len(responses) :] + responses):
        send_bytes(response)
        channel.receive(CLIENT_MESSAGE_DECODER)
"""


def list_tags(union):
    return [member.__struct_config__.tag for member in typing.get_args(union) if hasattr(member, "__struct_config__")]


MESSAGE_TAGS = list_tags(WorkerMessage)
VALUE_TAGS = list_tags(CallTarget | SenderReference | EncodedException | EncodedInstance)


def generate_forgery(rng, depth=0):
    tags = VALUE_TAGS if depth else MESSAGE_TAGS
    if depth > 2 or (depth and rng.random() < 0.4):
        return rng.choice([None, True, 0, -1, 2**63, 1.5, "", "ValueError", "rmse", b"x", [], {}, {"a": 1}])
    return [
        rng.choice(tags),
        *(generate_forgery(rng, depth + 1) for _ in range(rng.choice([0, 1, 2, 2, 2, 4]))),
    ]


def test_forged_responses_earn_nothing_and_are_never_the_graders_error(grader):
    """The submission takes over the pipe, and answers every request with the next of its forgeries."""
    rng = random.Random(0)
    for _ in range(8):
        responses = [generate_forgery(rng) for _ in range(60)]
        responses += [["BatchResult", msgspec.msgpack.encode([generate_forgery(rng)])] for _ in range(20)]
        responses += [["Returned", generate_forgery(rng, 1), []] for _ in range(20)]
        rng.shuffle(responses)
        top = f"{CHANNEL_ACCESS_CODE}\nresponses = {[*map(frame_message, responses)]}\n{FORGERY_CODE}"
        result = make_grade_function(grader)(
            make_module(top, **{name: f"{name} = send_forgeries" for name in grader.key.questions})
        )
        assert (result.status, result.total) == ("graded", 0), result.staff_log
        assert render_feedback_page("", "", "", result)
        assert build_results_json(result, "visible")
