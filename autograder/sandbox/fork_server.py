"""The process that confined workers are forked from. It never holds a solution, a check or a submission."""

import gc
import importlib
import os
import signal
import socket
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from autograder.rpc.channel import Channel
from autograder.runtime.refusals import RefusalDetector, to_prefixes
from autograder.sandbox.compat import install_adapters
from autograder.sandbox.config import WorkerConfig
from autograder.sandbox.diagnostics import DiagnosticsWriter
from autograder.sandbox.font_cache import install_font_list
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
from autograder.sandbox.modes import SANDBOX_CLASSES
from autograder.sandbox.temp_directory import remove_directory
from autograder.sandbox.worker import WorkerTemplate, discard_standard_streams

PIPE_COUNT = 3  # requests, responses and diagnostics


def run_fork_server(config: WorkerConfig) -> None:
    """Serve the grader process on stdin. When it exits, even by a signal, leave no worker or directory behind."""
    connection = socket.socket(fileno=os.dup(0))
    temp_root = Path(tempfile.mkdtemp(prefix="autograder-", dir=config.temp_parent)).resolve()
    try:
        with suppress(ConnectionError):
            try:
                server = ForkServer(config, connection, temp_root)
            except Exception as error:
                connection.send(msgspec.json.encode(Failed(f"{type(error).__name__}: {error}")))
                return
            discard_standard_streams()
            gc.freeze()  # or a garbage collection in a worker would copy every page
            server.serve_requests()
    finally:
        remove_directory(temp_root)


class ForkServer:
    def __init__(self, config: WorkerConfig, connection: socket.socket, temp_root: Path) -> None:
        self._connection, self._temp_root = connection, temp_root
        self._temp_directories: dict[int, Path] = {}  # by worker PID
        self._attempted_imports: set[str] = set()
        temp_root.chmod(0o711)  # `nobody` may traverse it, but cannot list other workers' directories
        matplotlib_directory = Path(tempfile.mkdtemp(dir=temp_root))
        if config.font_cache_directory:
            install_font_list(Path(config.font_cache_directory), matplotlib_directory)
        # The sandbox may rewrite the import paths, so it precedes the preloaded modules.
        self._sandbox = SANDBOX_CLASSES[config.confinement](config, temp_root, matplotlib_directory)
        self._library_prefixes = to_prefixes([*config.library_paths, str(matplotlib_directory), "/proc/self"])
        install_adapters(allows_writes=self._sandbox.allows_writes)
        self._template = WorkerTemplate(config)

    def serve_requests(self) -> None:
        decoder = msgspec.json.Decoder(ForkServerRequest)
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(self._connection, MAX_MESSAGE_BYTES, PIPE_COUNT)
                if not message:
                    return
                match decoder.decode(message):
                    case Fork(preload):
                        self._preload_modules(preload)
                        self._send_response(self._fork_worker(descriptors))
                    case Reap(pid):
                        self._send_response(Reaped(_reap_process(pid)))
                        remove_directory(self._temp_directories.pop(pid))
        finally:
            for pid in self._temp_directories:
                _reap_process(pid)

    def _preload_modules(self, names: list[str]) -> None:
        for name in names:
            if name not in self._attempted_imports:
                self._attempted_imports.add(name)
                with suppress(Exception):  # the student's own import reports the error
                    importlib.import_module(name)
                gc.freeze()

    def _fork_worker(self, descriptors: list[int]) -> Forked:
        temp_directory = Path(tempfile.mkdtemp(dir=self._temp_root))
        pid = os.fork()
        if pid == 0:
            try:
                self._connection.close()
                channel = Channel(os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[1], "wb"))
                diagnostics = DiagnosticsWriter(descriptors[2])
                self._template.serve(channel, temp_directory, partial(self._confine_worker, diagnostics))
            finally:
                os._exit(1)
        self._temp_directories[pid] = temp_directory
        for descriptor in descriptors:
            os.close(descriptor)
        return Forked(pid, str(temp_directory))

    def _confine_worker(self, diagnostics: DiagnosticsWriter, temp_directory: Path) -> None:
        detector = RefusalDetector(
            diagnostics.report_refusal,
            self._library_prefixes,
            [str(temp_directory)],
            allows_writes=self._sandbox.allows_writes,
        )
        self._sandbox.enter(temp_directory)
        detector.install()

    def _send_response(self, response: ForkServerResponse) -> None:
        self._connection.send(msgspec.json.encode(response))


def _reap_process(pid: int) -> int:
    """Kill the child process `pid`, and return its exit status."""
    try:
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ProcessLookupError, ChildProcessError:
        return 0
