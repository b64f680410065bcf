"""Atomic file writes, so that an interrupted run leaves no partial output."""

import os
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content` by a rename. A file that already has this content is not touched."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temp_path = path.with_name(f".{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        temp_path.write_bytes(data)
        temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)
