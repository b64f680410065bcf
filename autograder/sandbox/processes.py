"""The two ways to create a worker process: fork it from the fork server, or start a new interpreter."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec
import psutil

from autograder.assignment.directory import PACKAGE_DIRECTORY
from autograder.errors import UsageError
from autograder.rpc.channel import Channel
from autograder.runtime.figures import FIGURE_BACKEND
from autograder.sandbox.config import WorkerConfig
from autograder.sandbox.diagnostics import DiagnosticsReader
from autograder.sandbox.fork_protocol import (
    MAX_MESSAGE_BYTES,
    Failed,
    Fork,
    Forked,
    ForkServerRequest,
    ForkServerResponse,
    Reap,
    Reaped,
)
from autograder.sandbox.temp_directory import remove_directory
from autograder.threads import SINGLE_THREAD_ENVIRONMENT

WORKER_ENVIRONMENT = SINGLE_THREAD_ENVIRONMENT | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHON_CPU_COUNT": "4",  # the same on every machine, and `cpu_count() - 1` is a valid pool size
    "MALLOC_ARENA_MAX": "1",  # each further arena reserves 64 MB of address space
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` runs serially
    "MPLBACKEND": FIGURE_BACKEND,
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # only Matplotlib's own fonts are readable
    "LOGNAME": "student",  # or `getpass.getuser` would need /etc/passwd
}
INHERITED_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH")  # Python may need these to start
BOOTSTRAP_CODE = """
import json, sys
config, search_path = sys.argv.pop(), json.loads(sys.argv.pop())
sys.path[:] = dict.fromkeys([*search_path, *sys.path[1:]])
import msgspec
from autograder.runtime.figures import FIGURE_BACKEND
from autograder.sandbox.config import WorkerConfig
from autograder.sandbox.{module} import {function}
{function}(msgspec.json.decode(config, type=WorkerConfig))
"""


@dataclass(frozen=True)
class Worker:
    process: psutil.Process
    channel: Channel
    diagnostics: DiagnosticsReader
    temp_directory: Path


class WorkerFactory(Protocol):
    def start_worker(self, preload: Sequence[str]) -> Worker: ...

    def kill_worker(self, worker: Worker) -> int:
        """Kill `worker` if it is alive, remove its temporary directory, and return its exit status."""

    def close(self) -> None: ...


class ForkServerClient:
    """Creates confined workers. The fork server starts at once, and loads its modules in the background."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._failure: Failed | None = None
        self._socket, server_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with server_socket:
            self._server = _start_interpreter("fork_server", "run_fork_server", config, stdin=server_socket, cwd="/")

    def start_worker(self, preload: Sequence[str]) -> Worker:
        (worker_input, outgoing), (incoming, worker_output) = os.pipe(), os.pipe()
        channel = Channel(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"), self._config.limits.value_mb << 20)
        diagnostics_input, diagnostics_output = os.pipe()
        diagnostics = DiagnosticsReader(os.fdopen(diagnostics_input, "rb", buffering=0))
        worker_descriptors = [worker_input, worker_output, diagnostics_output]
        try:
            response = self._send_request(Fork(list(preload)), worker_descriptors)
        finally:
            for descriptor in worker_descriptors:
                os.close(descriptor)
        assert isinstance(response, Forked)
        return Worker(psutil.Process(response.pid), channel, diagnostics, Path(response.temp_directory))

    def kill_worker(self, worker: Worker) -> int:
        response = self._send_request(Reap(worker.process.pid), [])
        assert isinstance(response, Reaped)
        return response.exit_status

    def close(self) -> None:
        self._socket.close()
        self._server.wait()

    def _send_request(self, request: ForkServerRequest, descriptors: list[int]) -> ForkServerResponse:
        with suppress(ConnectionError):  # a server that has failed has already sent the reason
            socket.send_fds(self._socket, [msgspec.json.encode(request)], descriptors)
        try:
            message = self._socket.recv(MAX_MESSAGE_BYTES)
        except ConnectionResetError:  # reported once, before the messages that preceded it
            message = self._socket.recv(MAX_MESSAGE_BYTES)
        no_response = self._failure or Failed("it has exited")
        response: ForkServerResponse = msgspec.json.decode(message, type=ForkServerResponse) if message else no_response
        if isinstance(response, Failed):
            self._failure = response
            raise UsageError(f"The process that confines students' code cannot run: {response.reason}")
        return response


class SubprocessFactory:
    """Creates unconfined workers, on any operating system."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._children: dict[int, subprocess.Popen[bytes]] = {}

    def start_worker(self, preload: Sequence[str]) -> Worker:
        temp_directory = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        child = _start_interpreter(
            "unconfined",
            "run_unconfined",
            self._config,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=temp_directory,
        )
        self._children[child.pid] = child
        assert child.stdin and child.stdout and child.stderr
        channel = Channel(child.stdout, child.stdin, self._config.limits.value_mb << 20)
        return Worker(psutil.Process(child.pid), channel, DiagnosticsReader(child.stderr), temp_directory)

    def kill_worker(self, worker: Worker) -> int:
        kill_process(worker.process, with_descendants=True)
        exit_status = self._children.pop(worker.process.pid).wait()
        remove_directory(worker.temp_directory)
        return exit_status

    def close(self) -> None:
        """Nothing outlives a worker."""


def kill_process(process: psutil.Process, *, with_descendants: bool) -> None:
    with suppress(psutil.Error):
        descendants = process.children(recursive=True) if with_descendants else []
        for member in [*descendants, process]:
            with suppress(psutil.Error):
                member.kill()
    if with_descendants and sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # orphaned descendants are still in its process group


def _start_interpreter(module: str, function: str, config: WorkerConfig, **options: Any) -> subprocess.Popen[bytes]:
    """Call `function(config)` in a new interpreter that imports this copy of the package."""
    search_path = [entry for entry in sys.path[1:] if Path(entry).is_absolute()]
    if str(PACKAGE_DIRECTORY.parent) not in search_path:
        search_path.insert(0, str(PACKAGE_DIRECTORY.parent))
    code = BOOTSTRAP_CODE.format(module=module, function=function)
    command = [sys.executable, "-c", code, json.dumps(search_path), msgspec.json.encode(config).decode()]
    environment = WORKER_ENVIRONMENT | {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    # Ctrl-C does not reach a new session, so the interpreter survives to clean up.
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)
