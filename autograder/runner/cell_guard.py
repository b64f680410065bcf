"""Keeping a notebook test that runs in the grader process from acting on a student's behalf.

Such tests were written to run in the student's own kernel, so they may pass a student's string to `eval`, `open` or
`sympify`. The grader process is not confined, so it refuses those operations. A test that needs one on the solution
runs in a worker instead.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.rpc.failures import SubmissionFailure
from autograder.runtime.cell_tests import TEST_FILE_NAME

GUARDED_EVENTS = frozenset(
    """compile open pickle.find_class marshal.loads subprocess.Popen socket.connect socket.getaddrinfo sqlite3.connect
    ctypes.dlopen os.system os.exec os.fork os.posix_spawn os.listdir os.scandir os.chdir os.remove os.rename os.mkdir
    os.rmdir os.truncate os.chmod os.link os.symlink os.kill builtins.input""".split()  # noqa: SIM905
)
# What these do is not chosen by a student's value, though they compile code or open files.
TRUSTED_MODULES = (
    "autograder.", "importlib", "_frozen_importlib", "collections", "dataclasses", "typing", "annotationlib", "ast",
    "inspect", "linecache", "traceback", "zoneinfo", "_pytest", "hypothesis", "matplotlib.font_manager", "copy",
)  # fmt: skip

_active_guard: ContextVar["OperationGuard | None"] = ContextVar("active_guard", default=None)


class RefusedOperation(SubmissionFailure):
    """A test did something that only a worker may do."""


class OperationGuard:
    def __init__(self, readable_paths: frozenset[Path]) -> None:
        self._readable_paths = readable_paths
        self.refusal: RefusedOperation | None = None  # kept, because the test may catch it

    @contextmanager
    def activate(self) -> Iterator[None]:
        _install_audit_hook()
        self.refusal = None
        with _active_guard.set(self):
            yield

    def refuse(self, description: str) -> RefusedOperation:
        self.refusal = self.refusal or RefusedOperation(f"made the test {description}, which is not allowed.")
        return self.refusal

    def check_event(self, event: str, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
        if not _is_called_by_test(frame):
            return
        if event != "open":
            raise self.refuse("evaluate text as code" if event == "compile" else f"call {event}")
        path, _, flags = arguments
        is_read = not flags & (os.O_WRONLY | os.O_RDWR)
        if isinstance(path, int) or not is_read or Path(os.fsdecode(path)).resolve() not in self._readable_paths:
            raise self.refuse("open a file")


def _is_called_by_test(frame: FrameType | None) -> bool:
    """Whether test code is nearer on the stack than any trusted module."""
    while frame:
        if frame.f_code.co_filename == TEST_FILE_NAME:
            return True
        name = dict.get(frame.f_globals, "__name__", "")
        if any(name == module or name.startswith(module.rstrip(".") + ".") for module in TRUSTED_MODULES):
            return False
        frame = frame.f_back
    return False


@cache  # an audit hook cannot be removed
def _install_audit_hook() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in GUARDED_EVENTS and (guard := _active_guard.get()):
            guard.check_event(event, arguments, sys._getframe().f_back)

    sys.addaudithook(audit)
