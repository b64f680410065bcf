"""What confinement refuses is named as the cause, in a worker and in the student's local check."""

import select
import shutil
import socket
from collections import namedtuple

import pytest
from conftest import get_failed_questions
from fast_assignment import (
    get_failure_message,
    get_fast_key,
    linux_only,
    make_grade_function,
    make_module,
    prepend_to_solution,
)

from autograder.client.student_session import StudentSession
from autograder.reports.pages import render_report_page
from autograder.reports.summary import ReportRow
from autograder.results import QuestionResult
from autograder.runner.check_results import build_check_results
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import PreparedCheck
from autograder.submission.program import read_program

pytestmark = linux_only
LIMITS = "[limits]\nquestion_seconds = 30\nstatement_seconds = 30\nmemory_mb = 400\n"
PRELUDE = "import asyncio, os, socket, subprocess, tempfile, urllib.request"
REFUSED = {
    "urlopen": ("urllib.request.urlopen('http://127.0.0.1:{port}', timeout=1)", "use the network (127.0.0.1)"),
    "socket": ("socket.socket().connect(('127.0.0.1', {port}))", "use the network"),
    "subprocess": ("subprocess.run(['true'])", "start another program (true)"),
    "os.system": ("assert os.system('true') == 0", "start another program"),
    "read": ("np.loadtxt('{directory}/table.txt')", "outside your submission ({directory}/table.txt)"),
    "IPython's open": (
        "from IPython.core.interactiveshell import _modified_open\n_modified_open('{directory}/table.txt')",
        "outside your submission ({directory}/table.txt)",
    ),
    "write": ("open('{directory}/new.txt', 'w')", "outside your submission ({directory}/new.txt)"),
    "caught": ("try:\n    subprocess.run(['true'])\nexcept OSError:\n    return None", "start another program"),
}


@pytest.fixture
def grade(get_grader):
    return make_grade_function(get_grader(get_fast_key(LIMITS)))


@pytest.fixture
def outside(tmp_path):
    """The values for a template in `REFUSED`. Nothing may connect to the port or write in the directory."""
    (tmp_path / "table.txt").write_text("1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield {"port": listener.getsockname()[1], "directory": tmp_path}
        assert not select.select([listener], [], [], 0)[0]
    assert not (tmp_path / "new.txt").exists()


def check_locally(code):
    key = get_fast_key(LIMITS)
    source = make_module(PRELUDE, make_data=prepend_to_solution(code))
    session = StudentSession(key.assignment, read_program("polyfit.py", source.encode()))
    with session.isolate_student_code():
        verdicts = CheckRunner(session).run_checks(map(PreparedCheck, key.select_checks(hidden=False)["make_data"]))
    return session.refusal_log.end_question(QuestionResult("make_data", build_check_results(verdicts))).first_failure


@pytest.mark.parametrize(("code", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusal_is_named_by_the_grader_and_by_the_local_check(grade, outside, code, cause):
    code, cause = code.format(**outside), cause.format(**outside)
    result = grade(make_module(PRELUDE, make_data=prepend_to_solution(code)), hidden=False)
    assert get_failed_questions(result) == {"make_data"}
    assert cause in get_failure_message(result)
    [note] = result.notes
    assert cause.partition(" (")[0] in note
    assert "(" not in note  # the target may quote a hidden check
    assert note in render_report_page("", [ReportRow("ann", "", "ann", result)])
    assert cause in check_locally(code).message


def test_refusal_at_the_top_level_is_noted_only_if_marks_were_lost(grade, outside):
    top = f"{PRELUDE}\ndata = urllib.request.urlopen('http://127.0.0.1:{outside['port']}', timeout=1)"
    assert not grade(make_module(top), hidden=False).notes
    result = grade(make_module(top, make_data=prepend_to_solution("data.read()")), hidden=False)
    assert "use the network (127.0.0.1)" in get_failure_message(result)
    assert any("use the network (127.0.0.1)" in note for note in result.notes)


def test_local_check_refuses_only_a_data_file_that_would_be_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "large.bin").write_bytes(bytes(6 << 20))
    assert "more than 5 MB (large.bin)" in check_locally("open('large.bin').close()").message
    assert not check_locally("np.save('own.npy', np.zeros(10**6))\nnp.load('own.npy')")


def test_local_check_allows_what_a_worker_allows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = """
        import fractions, mimetypes, multiprocessing, platform, sqlite3
        asyncio.run(asyncio.sleep(0)), mimetypes.guess_type("a.csv"), platform.platform(), os.system("clear")
        with tempfile.TemporaryDirectory() as directory:
            sqlite3.connect(f"{directory}/log.db").close(), open(f"{directory}/a", "w").close()
        with multiprocessing.Pool(1) as pool:
            assert pool.apply_async(rmse, [np.ones(1), np.ones(1)]).get(20) == 0
        child = multiprocessing.Process(target=exit, args=[3])
        child.start(), child.join(20)
        assert child.exitcode == 3
        open("output.txt", "w").close(), open(os.devnull, "w").close()
    """
    assert not check_locally(code)


@pytest.mark.parametrize("free_bytes", [[], [2**40]], ids=["at the start", "during grading"])
def test_full_temporary_directory_is_a_grader_error(grade, monkeypatch, free_bytes):
    usage, remaining = namedtuple("Usage", "free"), iter(free_bytes)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage(next(remaining, 0)))
        result = grade(make_module(), hidden=False)
    assert (result.status, result.total) == ("grader error", None)
    assert "is full" in result.staff_log
    assert not get_failed_questions(grade(make_module(), hidden=False))


def test_a_students_own_disk_full_error_is_not_a_grader_error(grade):
    source = make_module(make_data=prepend_to_solution("raise OSError(28, 'No space left on device')"))
    assert get_failed_questions(grade(source, hidden=False)) == {"make_data"}
