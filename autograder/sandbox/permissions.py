"""Hides protected paths from the user `nobody` by file permissions, on kernels without Landlock."""

import fcntl
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.errors import UsageError
from autograder.sandbox.config import NOBODY_ID


@contextmanager
def deny_access_to_nobody(paths: list[Path]) -> Iterator[None]:
    """Remove the permissions of `nobody` on `paths`, and restore them on exit unless another run is active."""
    original_modes: dict[Path, int] = {}
    with Path(__file__).open("rb") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_SH)
        try:
            for path in paths:
                if (mode := _remove_permissions(path)) is not None:
                    original_modes[path] = mode
            yield
        finally:
            with suppress(BlockingIOError):  # a concurrent run relies on the restricted modes
                fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for path, mode in original_modes.items():
                    with suppress(FileNotFoundError):
                        path.chmod(mode)


def _remove_permissions(path: Path) -> int | None:
    """Return the original mode of `path`, or None if it needed no change."""
    status = path.stat()
    if status.st_uid == NOBODY_ID:
        raise UsageError(f"{path} belongs to the user `nobody`, as whom students' code runs here.")
    mode = stat.S_IMODE(status.st_mode)
    restricted_mode = mode & ~stat.S_IRWXO
    if status.st_gid == NOBODY_ID:
        restricted_mode &= ~stat.S_IRWXG
    if restricted_mode == mode:
        return None
    try:
        path.chmod(restricted_mode)
    except OSError as error:
        raise UsageError(f"{path} cannot be made unreadable to students' code: {error.strerror}.") from None
    return mode
