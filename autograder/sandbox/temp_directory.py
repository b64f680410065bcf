"""A worker's temporary directory: its quota, the free space for it, and its removal."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

MAX_ENTRIES = 2000
MIN_FREE_INODES = 100


class InsufficientDiskSpace(Exception):
    """The grading machine's fault, so it must give a grader error and no score."""


def check_free_space(directory: Path, required_bytes: int) -> None:
    """Raise InsufficientDiskSpace if `directory` cannot take `required_bytes`, or is short of inodes."""
    advice = "Free some space there or set TMPDIR, then run the command again."
    free_bytes = shutil.disk_usage(directory).free
    if free_bytes < required_bytes:
        raise InsufficientDiskSpace(
            f"The temporary directory {directory} is full: it has {free_bytes / 2**20:.1f} MB free, "
            f"and a worker needs {required_bytes / 2**20:.1f} MB. {advice}"
        )
    if sys.platform != "win32" and (status := os.statvfs(directory)).f_files and status.f_favail < MIN_FREE_INODES:
        raise InsufficientDiskSpace(
            f"The temporary directory {directory} is full: it has {status.f_favail} inodes free. {advice}"
        )


def exceeds_quota(directory: Path, max_bytes: int) -> bool:
    pending, entry_count, total_bytes = [str(directory)], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    entry_count += 1
                    total_bytes += entry.stat(follow_symlinks=False).st_size
                    if entry_count > MAX_ENTRIES or total_bytes > max_bytes:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # an unreadable directory could contain any amount of data
            return True
    return False


def remove_directory(directory: Path) -> None:
    try:
        shutil.rmtree(directory)
    except OSError, RecursionError:  # a subdirectory has no permissions, or is nested too deeply for Python
        if os.name == "posix":
            subprocess.run(["chmod", "-R", "u+rwx", directory], check=False, capture_output=True)
            subprocess.run(["rm", "-rf", directory], check=False, capture_output=True)
