"""Confinement of the installed command, against files, listeners and processes that the tests create."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from fast_assignment import (
    QUESTIONS,
    linux_only,
    make_module,
    prepend_to_solution,
    read_grades,
    write_course,
    write_files,
)

from autograder.assignment.directory import PACKAGE_DIRECTORY
from autograder.errors import UsageError
from autograder.sandbox.launcher import choose_confinement, restrict_permissions

pytestmark = linux_only
IS_ROOT = os.name == "posix" and os.geteuid() == 0
root_only = pytest.mark.skipif(not IS_ROOT, reason="only root can switch user")
UNPRIVILEGED_ID = 54321
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
rules.load()
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def prefix():
    """A copy of Python that any user can run, with this package and its course in site-packages."""
    with tempfile.TemporaryDirectory() as name:
        prefix, stdlib = Path(name), Path(sysconfig.get_path("stdlib"))
        library = prefix / stdlib.relative_to(sys.base_prefix)
        ignored = shutil.ignore_patterns("*-packages", "test", "idlelib", "config-*", "*.opt-?.pyc", "ensurepip")
        shutil.copytree(stdlib, library, ignore=ignored)
        for shared in stdlib.parent.glob("libpython*.so.*"):
            shutil.copy(shared, prefix / "lib")
        (prefix / "bin").mkdir()
        shutil.copy(sys.executable, prefix / "bin/python")
        write_files(library, {"site-packages/libraries.pth": sysconfig.get_path("purelib")})
        package = shutil.copytree(PACKAGE_DIRECTORY, library / "site-packages/autograder")
        write_course(package / "course", limits="")
        prefix.chmod(0o755)
        (prefix / "tmp").mkdir()
        (prefix / "tmp").chmod(0o1777)
        yield prefix


@pytest.fixture
def workspace(prefix):
    """A world-writable directory inside site-packages, so that only confinement protects its contents."""
    workspace = Path(tempfile.mkdtemp(dir=next(prefix.glob("lib*/python*/site-packages"))))
    workspace.chmod(0o777)
    return workspace


def run_grade_command(prefix, workspace, *options, user, landlock=True):
    """An unprivileged user runs the copy of Python. Root runs the original, which may be private to root."""
    python, user_options = sys.executable, {}
    environment = {"PYTHONPATH": str(workspace.parent), "GRADER_TOKEN": "secret", "PYTHONDONTWRITEBYTECODE": "1"}
    environment["TMPDIR"] = str(prefix / "tmp")
    if user == "unprivileged" and IS_ROOT:
        python, user_options = (
            prefix / "bin/python",
            {"user": UNPRIVILEGED_ID, "group": UNPRIVILEGED_ID, "extra_groups": []},
        )
        environment["LD_LIBRARY_PATH"] = str(prefix / "lib")
    command = [python, *([] if landlock else ["-c", WITHOUT_LANDLOCK]), "-m", "autograder", "grade", "polyfit"]
    command += ["class", "-o", "out", "-j", "1", *options]
    return subprocess.run(
        command, cwd=workspace, env=environment, timeout=120, capture_output=True, text=True, **user_options
    )


def build_attempts(workspace, port, other_process):
    course = workspace.parent / "autograder/course/reference/polyfit"
    return {
        "solution": f"open('{course}/solution.py').read()",
        "checks": f"open('{course}/test_polyfit_hidden.py').read()",
        "history": f"open('{course.parents[1]}/.git/objects').read()",
        "import": "import autograder.course.reference.polyfit.solution",
        "classmate": f"open('{workspace}/class/bob.py').read()",
        "output": f"open('{workspace}/out/earlier.csv').read()",
        "create": f"open('{workspace}/new', 'w')",
        "append": f"open('{workspace}/open.txt', 'a')",
        "truncate": f"os.truncate('{workspace}/open.txt', 0)",
        "delete": f"os.remove('{workspace}/spare.txt')",
        "touch": f"os.utime('{workspace}/open.txt'); assert os.stat('{workspace}/open.txt').st_mtime",
        "link": f"os.symlink('{course}/solution.py', 'link'); open('link').read()",
        "tcp": f"socket.create_connection(('127.0.0.1', {port}), 5)",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
        "unix": f"os.chdir('{workspace}'); socket.socket(socket.AF_UNIX).connect('listener')",
        "datagram pair": f"os.chdir('{workspace}'); pair = socket.socketpair(type=socket.SOCK_DGRAM)\n"
        "pair[0].sendto(b'1', 'datagrams')",
        "asyncio tcp": f"import asyncio; asyncio.run(asyncio.open_connection('127.0.0.1', {port}))",
        "pool read": f"import multiprocessing; multiprocessing.Pool().apply(os.open, ['{course}/solution.py', 0])",
        "parent maps": "open(f'/proc/{os.getppid()}/maps').read()",
        "signal": f"os.kill({other_process}, 0)",
        "parent": "os.kill(os.getppid(), 0)",
        "environ": "open(f'/proc/{os.getppid()}/environ').read()",
        "memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "fork": "os.fork() or os._exit(0)",
        "variable": "os.environ['GRADER_TOKEN']",
        "in memory": "assert any('hidden' in m or m == 'solution' for m in sys.modules)",
        "temp file": "tempfile.TemporaryFile().write(b'1')",
        "library": "import fractions, sqlite3, numpy.fft, scipy.linalg",
    }


CREATES_UNREADABLE_DIRECTORY = prepend_to_solution(
    "import os\nos.mkdir('unlisted', 0o300)\nopen('unlisted/file', 'w')\nos._exit(0)"
)
PROBE = """
import os, socket, sys, tempfile
succeeded = []
for name, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        succeeded.append(name)
    except Exception:
        pass
"""


@pytest.mark.parametrize(
    ("user", "mode"),
    [
        ("unprivileged", "unconfined"),  # control: the attempts succeed without confinement
        ("unprivileged", "landlock"),
        pytest.param("root", "landlock", marks=root_only),
        pytest.param("root", "other user", marks=root_only),
    ],
)
def test_submission_accesses_only_what_the_mode_allows(prefix, workspace, user, mode):
    write_files(
        workspace, {"out/earlier.csv": "1", "open.txt": "1", "spare.txt": "1", "../autograder/course/.git/objects": "1"}
    )
    owner = {"user": UNPRIVILEGED_ID} if IS_ROOT else {}
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX) as unix_listener,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram_listener,
        contextlib.chdir(workspace),  # a socket's path is limited to 108 bytes
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **owner) as other_process,
    ):
        unix_listener.bind("listener")
        datagram_listener.bind("datagrams")
        unix_listener.listen()
        for name in ("out", "open.txt", "listener", "datagrams"):
            (workspace / name).chmod(0o777)
        os.utime(workspace / "open.txt", (0, 0))
        attempts = build_attempts(workspace, listener.getsockname()[1], other_process.pid)
        probe = make_module(
            PROBE.format(attempts=attempts),
            make_data=prepend_to_solution("raise ValueError(f'<{\"+\".join(succeeded)}>')"),
        )
        write_files(
            workspace,
            {
                "class/eve.py": probe,
                "class/bob.py": make_module(),
                "class/lou.py": make_module(make_data=CREATES_UNREADABLE_DIRECTORY),
            },
        )
        modes = {path: path.stat().st_mode for path in (workspace / "class", workspace / "out")}
        completed = run_grade_command(
            prefix, workspace, *["--unconfined"] * (mode == "unconfined"), user=user, landlock=mode != "other user"
        )
    assert completed.returncode == 0, completed.stderr
    assert read_grades(workspace / "out")["bob"]["total"] == "30"
    assert read_grades(workspace / "out")["lou"]["total"] == "26"
    assert not any((prefix / "tmp").iterdir())
    result_text = json.dumps(json.loads((workspace / "out/results/eve.json").read_text()))
    succeeded = set(result_text.partition("ValueError: <")[2].partition(">")[0].split("+"))
    if mode == "unconfined":
        assert succeeded >= attempts.keys() - {"variable", "in memory", "memory"}  # the last depends on the kernel
        assert not succeeded & {"variable", "in memory"}
    else:
        assert succeeded == ({"library", "temp file"} if mode == "landlock" else {"library"})
    assert modes == {path: path.stat().st_mode for path in modes}


@root_only
def test_submitted_symlink_does_not_restrict_its_target(prefix, workspace):
    write_files(
        workspace,
        {"class/polyfit.py": make_module(make_data=prepend_to_solution(f"open('{workspace}/library/table').read()"))},
    )
    write_files(workspace, {"library/table": "1"})
    (workspace / "eve").symlink_to(workspace / "library")
    assert run_grade_command(prefix, workspace, "eve", user="root", landlock=False).returncode == 0
    assert [read_grades(workspace / "out")["class"][name] != "0" for name in QUESTIONS] == [True] * len(QUESTIONS)


def test_unprivileged_user_without_landlock_gets_a_usage_error(prefix, workspace):
    write_files(workspace, {"class/bob.py": make_module()})
    completed = run_grade_command(prefix, workspace, user="unprivileged", landlock=False)
    assert completed.returncode == 2
    [line] = completed.stderr.splitlines()
    assert "no Landlock" in line
    assert "--unconfined" in line
    assert not (workspace / "out").exists()


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_other_systems_require_the_unconfined_option(monkeypatch, system):
    monkeypatch.setattr(sys, "platform", system)
    assert choose_confinement(unconfined=True) == "none"
    with pytest.raises(UsageError, match=r"only on Linux.*--unconfined"):
        choose_confinement()


def test_permissions_stay_restricted_while_another_run_is_active(tmp_path):
    tmp_path.chmod(0o755)
    first = restrict_permissions([tmp_path], "other user")
    first.__enter__()
    with restrict_permissions([tmp_path], "other user"):
        first.__exit__(None, None, None)
        assert tmp_path.stat().st_mode & 0o777 == 0o750
