"""Running files in a temporary directory, without leaving their modules behind in this process."""

import linecache
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

SUITE_DIRECTORY = ".suite"  # where a worker is given the files of a suite


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


@contextmanager
def enter_directory(files: Mapping[str, bytes], existing: Path | None = None) -> Iterator[Path]:
    """Make a directory of `files` the working directory and the first entry of `sys.path`.

    It is a temporary one, unless `existing` already holds them.
    """
    local_names = {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}
    local_names -= {*sys.stdlib_module_names, "autograder"}
    original_path = sys.path[:]
    with (
        nullcontext(existing) if existing else tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        chdir(name),
    ):
        directory = Path.cwd()
        write_files(directory, {} if existing else files)
        shadowed = _remove_modules(local_names)
        sys.path.insert(0, str(directory))
        try:
            yield directory
        finally:
            _remove_modules(local_names)
            sys.modules.update(shadowed)
            sys.path[:] = original_path
            for cache in (sys.path_importer_cache, linecache.cache):
                for key in [key for key in cache if f"{key}{os.sep}".startswith(f"{directory}{os.sep}")]:
                    del cache[key]


def _remove_modules(packages: set[str]) -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
