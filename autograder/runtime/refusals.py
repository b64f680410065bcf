"""Detects the operations that confinement refuses, so that feedback can name them as the cause of a failure.

This is for diagnosis, not security. In a worker, the kernel does the refusing. In a student's local check,
`client/local_refusals.py` does, so that the check fails where the grader would.
"""

import os
import socket
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, Literal, NamedTuple

from autograder.submission.size_limits import MAX_DATA_FILE_BYTES, MB

RefusalCategory = Literal["network", "program", "outside file", "oversized file", "write"]
type AuditArguments = tuple[Any, ...]

DESCRIPTIONS: dict[RefusalCategory, tuple[str, str]] = {  # what the code tried, and the remedy
    "network": ("use the network", "Save the data in a file, and hand that in with your work."),
    "program": ("start another program", "Do that step in Python itself."),
    "outside file": (
        "use a file outside your submission",
        "Put the file beside your code, hand it in, and open it by its name alone.",
    ),
    "oversized file": (
        f"read a data file of more than {MAX_DATA_FILE_BYTES // MB} MB",
        "Hand in a smaller file, or use the data that the assignment provides.",
    ),
    "write": ("write a file", "This grading machine has no Landlock, so it allows no writing: tell your instructor."),
}
MAX_TARGET_LENGTH = 200
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# These modules probe the system, and either tolerate a refusal or work differently in a worker.
EXEMPT_MODULES = """
    autograder importlib _frozen_importlib _frozen_importlib_external linecache tempfile mimetypes zoneinfo netrc
    platform ctypes.util uuid multiprocessing concurrent.futures.process joblib threadpoolctl psutil dateutil
    matplotlib.font_manager matplotlib.style
"""
EXEMPT_PREFIXES = tuple(f"{name}." for name in EXEMPT_MODULES.split())
EXEMPT_FUNCTIONS = ("socketpair", "_fallback_socketpair")  # on Windows, a socket pair uses the loopback interface


class Refusal(NamedTuple):
    category: RefusalCategory
    target: str = ""  # a host, program or path; the student's code chooses it, so it may quote a hidden check

    def describe(self) -> str:
        action, remedy = DESCRIPTIONS[self.category]
        target = f" ({self.target[:MAX_TARGET_LENGTH]})" if self.target else ""
        return f"Your code tried to {action}{target}, which the grader refuses. {remedy}"


class RefusalDetector:
    """An audit hook that calls `on_refusal` for each refused operation that the student's code attempts."""

    def __init__(
        self,
        on_refusal: Callable[[Refusal], None],
        library_prefixes: tuple[str, ...],
        own_directories: Iterable[str],
        *,
        allows_writes: bool = True,
    ) -> None:
        self._on_refusal, self._allows_writes = on_refusal, allows_writes
        self._library_prefixes = library_prefixes
        self._own_prefixes = to_prefixes(own_directories)
        self.handlers: dict[str, Callable[[AuditArguments], None]] = {
            "socket.__new__": self._handle_socket,
            "socket.getaddrinfo": lambda arguments: self._report_refusal("network", arguments[0]),
            "socket.gethostbyname": lambda arguments: self._report_refusal("network", arguments[0]),
            "os.fork": lambda _: self._report_refusal("program", "os.fork"),
            "open": lambda arguments: self._handle_path(arguments[0], is_write=bool(arguments[2] & WRITE_FLAGS)),
        }
        for event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.startfile"):
            self.handlers[event] = lambda arguments: self._report_refusal("program", arguments[0])
        for event in ("os.listdir", "os.scandir", "sqlite3.connect"):
            self.handlers[event] = lambda arguments: self._handle_path(arguments[0], is_write=False)
        for event in ("os.mkdir", "os.remove", "os.rename"):
            self.handlers[event] = lambda arguments: self._handle_path(arguments[0], is_write=True)

    def install(self) -> None:
        """An audit hook cannot be removed, so this is for a worker."""
        handlers = self.handlers

        def handle_event(event: str, arguments: AuditArguments) -> None:
            if event in handlers:
                handlers[event](arguments)

        sys.addaudithook(handle_event)

    def add_own_directory(self, path: str) -> None:
        self._own_prefixes = tuple({*self._own_prefixes, *to_prefixes([path])})

    def _handle_socket(self, arguments: AuditArguments) -> None:
        if arguments[1] in (socket.AF_INET, socket.AF_INET6):
            self._report_refusal("network", "")

    def _handle_path(self, path: object, *, is_write: bool) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or (name := os.fsdecode(path)) == os.devnull:
            return
        try:
            normalized = _normalize_path(name)
        except OSError:  # the working directory has been removed
            return
        if normalized.startswith(self._own_prefixes):
            self._handle_own_path(name, is_write=is_write)
        elif is_write or not normalized.startswith(self._library_prefixes):
            self._report_refusal("outside file", name)

    def _handle_own_path(self, path: str, *, is_write: bool) -> None:
        if is_write and not self._allows_writes:
            self._report_refusal("write", path)

    def _report_refusal(self, category: RefusalCategory, target: object) -> None:
        if not self._is_exempt(sys._getframe(1)):
            self._on_refusal(Refusal(category, str(target or "")[:MAX_TARGET_LENGTH]))

    def _is_exempt(self, frame: FrameType | None) -> bool:
        """Return whether an exempt module is on the stack between this hook and the student's code."""
        while frame and frame.f_globals.get("__name__") in (__name__, type(self).__module__):
            frame = frame.f_back
        while frame:
            code = frame.f_code
            if f"{frame.f_globals.get('__name__')}.".startswith(EXEMPT_PREFIXES) or code.co_name in EXEMPT_FUNCTIONS:
                return True
            if not os.path.normcase(code.co_filename).startswith(("<frozen ", *self._library_prefixes)):
                return False
            frame = frame.f_back
        return False


def _normalize_path(path: str) -> str:
    return os.path.normcase(os.path.abspath(path)).rstrip(os.sep) + os.sep  # noqa: PTH100 (needs no system call)


def to_prefixes(paths: Iterable[str]) -> tuple[str, ...]:
    """Return the prefixes of every normalized path at or below one of `paths`."""
    return tuple({_normalize_path(variant) for path in paths for variant in (path, os.path.realpath(path))})
