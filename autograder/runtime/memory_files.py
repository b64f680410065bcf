"""Keeping a script's output files in memory, in the confinement mode that lets a worker write nothing."""

import builtins
import errno
import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from autograder.runtime.patching import restore_on_exit


class _MemoryFile(io.BytesIO):
    def __init__(self, files: dict[str, bytes], name: str, content: bytes) -> None:
        super().__init__(content)
        self._files, self.name = files, name
        files[name] = content

    def close(self) -> None:
        if not self.closed:
            self._files[self.name] = self.getvalue()
        super().close()


@contextmanager
def keep_refused_writes(directory: Path) -> Iterator[dict[str, bytes]]:
    """Yield the files, by relative path, that `open` was asked to write. Do nothing if `directory` is writable."""
    files: dict[str, bytes] = {}
    open_on_disk = io.open

    def open_file(file: Any, mode: str = "r", buffering: int = -1, *args: Any, **options: Any) -> Any:
        path = None if isinstance(file, int) else Path(os.fsdecode(file)).resolve()
        name = path.relative_to(directory).as_posix() if path and path.is_relative_to(directory) else ""
        if not path or not name or (name not in files and set(mode).isdisjoint("wax+")):
            return open_on_disk(file, mode, buffering, *args, **options)
        exists = name in files or path.is_file()
        if ("x" in mode and exists) or ("r" in mode and not exists) or not path.parent.is_dir():
            code = errno.EEXIST if exists else errno.ENOENT
            raise OSError(code, os.strerror(code), file)
        if name not in files and exists:
            files[name] = path.read_bytes()
        stream = _MemoryFile(files, name, b"" if "w" in mode else files.get(name, b""))
        stream.seek(0, os.SEEK_END if "a" in mode else os.SEEK_SET)
        return stream if "b" in mode else io.TextIOWrapper(stream, *args, **options)

    with ExitStack() as stack:
        for module in () if os.access(directory, os.W_OK) else (builtins, io):
            restore_on_exit(stack, vars(module), "open")
            vars(module)["open"] = open_file
        yield files
