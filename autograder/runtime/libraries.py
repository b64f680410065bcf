"""The locations of Python's and the system's libraries."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

SYSTEM_PATHS = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/zoneinfo",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/ld.so.cache",
    "/dev/urandom",
)


def find_library_paths() -> list[str]:
    """Return the paths that a worker may read. `sys.path` is too wide: it may hold a checkout or a course."""
    paths = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    paths |= {entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages", "lib-dynload"))}
    if (numpy := find_spec("numpy")) and numpy.origin:
        paths.add(str(Path(numpy.origin).parents[1]))
    return sorted(path for path in {*paths, f"{sys.base_prefix}/lib", *SYSTEM_PATHS} if Path(path).exists())
