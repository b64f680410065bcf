"""A worker's life cycle: receive the student's files, drop privileges, then answer requests until it is killed."""

import errno
import importlib
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import numpy as np

from autograder.rpc.channel import CLIENT_MESSAGE_DECODER, Channel
from autograder.rpc.messages import Call, CallbackResponse, Done, Raised, Returned, StartFailed, StartWorker, TooLarge
from autograder.runtime.banned import BannedCallGuard
from autograder.runtime.server import RpcServer
from autograder.sandbox.config import WorkerConfig
from autograder.sandbox.temp_directory import remove_directory

# A file with such a name is left out. Any other write error is the machine's fault, and no worker starts.
INVALID_NAME_ERRNOS = (
    errno.ENAMETOOLONG,
    errno.EINVAL,
    errno.EILSEQ,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.ENOENT,
)


class WorkerTemplate:
    """The state that all workers share, set up once. It holds nothing secret."""

    def __init__(self, config: WorkerConfig) -> None:
        warnings.simplefilter("ignore")
        for module in ("autograder.lesson", "numpy.linalg", "numpy.random", *config.preload):
            importlib.import_module(module)
        self._question_names = config.question_names
        self._guard = BannedCallGuard(config.banned)
        self._guard.scan_modules()
        np.random.seed(0)  # so that an answer that wrongly uses the global generator fails reproducibly

    def serve(self, channel: Channel, temp_directory: Path, confine: Callable[[Path], None]) -> NoReturn:
        try:
            request = channel.receive(CLIENT_MESSAGE_DECODER)
            assert isinstance(request, StartWorker)
            _populate_directory(temp_directory, request.files)
            confine(temp_directory)
            connection = _Connection(
                channel, _create_module(request, temp_directory), self._question_names, self._guard
            )
        except Exception as error:
            channel.send(StartFailed(f"{type(error).__name__}: {error}"))
            os._exit(1)
        channel.send(Done())
        try:
            connection.serve_requests()
        except EOFError, BrokenPipeError:  # the grader process is gone
            remove_directory(temp_directory)
        finally:
            os._exit(0)


class _Connection:
    def __init__(self, channel: Channel, module: ModuleType, question_names: list[str], guard: BannedCallGuard) -> None:
        self._channel = channel
        self._server = RpcServer(vars(module), question_names, guard, self._send_callback)

    def serve_requests(self) -> CallbackResponse:
        """Answer requests until the response to a callback arrives."""
        channel = self._channel
        while not isinstance(message := channel.receive(CLIENT_MESSAGE_DECODER), Returned | Raised):
            assert not isinstance(message, StartWorker)
            response = self._server.handle_request(message)
            try:
                channel.send(response)
            except MemoryError, RecursionError:
                channel.send(TooLarge())
        return message

    def _send_callback(self, call: Call) -> CallbackResponse:
        self._channel.send(call)
        return self.serve_requests()


def _populate_directory(temp_directory: Path, files: dict[str, bytes]) -> None:
    os.chdir(temp_directory)
    for name, content in files.items():
        try:
            (temp_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (temp_directory / name).write_bytes(content)
        except ValueError:
            continue  # a name with a null character, or one that cannot be encoded
        except OSError as error:
            if error.errno not in INVALID_NAME_ERRNOS:
                raise
    os.environ.update(HOME=str(temp_directory), TMPDIR=str(temp_directory))
    tempfile.tempdir = str(temp_directory)


def _create_module(request: StartWorker, temp_directory: Path) -> ModuleType:
    sys.path.insert(0, str(temp_directory))
    sys.argv[:] = [request.file_name]
    random.seed(0)
    module = ModuleType("__main__" if request.is_notebook else "submission")
    module.__file__ = str(temp_directory / request.file_name)
    sys.modules[module.__name__] = module
    return module


def discard_standard_streams() -> None:
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    os.close(null_descriptor)
