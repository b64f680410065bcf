"""Refuses, in a student's own process, what the grader's sandbox refuses, so that the local check fails first."""

import errno
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

from autograder.runtime.libraries import find_library_paths
from autograder.runtime.refusals import AuditArguments, Refusal, RefusalDetector, to_prefixes
from autograder.submission.size_limits import MAX_DATA_FILE_BYTES

# Libraries keep their caches and settings here. In a worker, the home directory is the temporary directory.
CACHE_DIRECTORIES = (".cache", ".config", ".ipython", ".local", ".matplotlib", "Library", "AppData")
COMMAND_NOT_FOUND = 127 << 8  # the status of a refused `os.system` in a worker, which raises no exception


class LocalRefusalGuard(RefusalDetector):
    def __init__(self, own_directories: Iterable[Path], provided_paths: Iterable[Path]) -> None:
        """The limit on a data file's size does not apply to `provided_paths`, which the grader has."""
        caches = [os.path.expanduser(f"~/{name}") for name in CACHE_DIRECTORIES]  # noqa: PTH111 (never raises)
        self._temp_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        directories = [*map(str, own_directories), *caches, self._temp_directory.name]
        super().__init__(self._raise_refusal, to_prefixes(find_library_paths()), directories)
        self._files_of_any_size = {path.resolve() for path in provided_paths}
        self._refusals: list[Refusal] = []
        self._other_thread_ids = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}

    @contextmanager
    def enforce(self) -> Iterator[None]:
        """Apply to this thread and to those that it starts, but not to a notebook kernel's own threads."""
        active_guards = _install_audit_hook()
        with ExitStack() as stack:
            stack.callback(setattr, os, "system", os.system)
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            os.system, tempfile.tempdir = self._refuse_command, self._temp_directory.name  # type: ignore[assignment]
            active_guards.append(self)
            stack.callback(active_guards.pop)
            yield

    def pop_refusals(self) -> list[Refusal]:
        refusals, self._refusals = self._refusals, []
        return refusals

    def close(self) -> None:
        self._temp_directory.cleanup()

    def handle_event(self, event: str, arguments: AuditArguments) -> None:
        if event in self.handlers and threading.get_ident() not in self._other_thread_ids:
            self.handlers[event](arguments)

    def _handle_own_path(self, path: str, *, is_write: bool) -> None:
        file, size = Path(path).resolve(), 0
        if is_write:
            self._files_of_any_size.add(file)
        with suppress(OSError):
            size = file.stat().st_size
        if size > MAX_DATA_FILE_BYTES and self._files_of_any_size.isdisjoint([file, *file.parents]):
            self._report_refusal("oversized file", path)

    def _refuse_command(self, command: str) -> int:
        self._refusals.append(Refusal("program", str(command)))
        return COMMAND_NOT_FOUND

    def _raise_refusal(self, refusal: Refusal) -> NoReturn:
        self._refusals.append(refusal)
        if refusal.category in ("outside file", "oversized file"):  # the grader's machine does not have the file
            raise FileNotFoundError(errno.ENOENT, "Not available during grading", refusal.target)
        raise PermissionError(errno.EPERM, "Not permitted during grading")


@cache
def _install_audit_hook() -> list[LocalRefusalGuard]:
    """Return the stack of active guards. A hook cannot be removed, so there is one for the whole process."""
    active_guards: list[LocalRefusalGuard] = []

    def handle_event(event: str, arguments: AuditArguments) -> None:
        for guard in active_guards[-1:]:
            guard.handle_event(event, arguments)

    sys.addaudithook(handle_event)
    return active_guards
