"""Matplotlib's font list, built once for each installation of Matplotlib rather than in each worker."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

FONT_LIST_PATTERN = "fontlist-*.json"


def get_font_cache_directory() -> str:
    """Return this user's cache directory for the installed Matplotlib, or "" if there is no Matplotlib."""
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        return ""
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    if not Path(cache_home).is_absolute():
        cache_home = os.devnull  # the user has no home directory, so nothing can be cached
    return f"{cache_home}/property-autograder/matplotlib-{Path(spec.origin).stat().st_mtime_ns}"


def install_font_list(cache_directory: Path, config_directory: Path) -> None:
    """Make `config_directory` Matplotlib's configuration directory, and put the font list in it."""
    os.environ["MPLCONFIGDIR"] = str(config_directory)
    # On any failure, Matplotlib builds the list when it is imported.
    with suppress(OSError):
        for path in cache_directory.glob(FONT_LIST_PATTERN):
            shutil.copyfile(path, config_directory / path.name)
    if any(config_directory.glob(FONT_LIST_PATTERN)):
        return
    build = subprocess.run([sys.executable, "-c", "import matplotlib.font_manager"], check=False, capture_output=True)
    if build.returncode == 0:
        with suppress(OSError):
            cache_directory.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache_directory.parent) as staging_directory:
                # The rename is atomic, because several fork servers may start at once.
                shutil.copytree(config_directory, Path(staging_directory, "cache")).rename(cache_directory)
