"""The source notebooks of the public courses, and the cached verdicts of their own tools."""

import hashlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from autograder.threads import SINGLE_THREAD_ENVIRONMENT

# Relative to a checkout of ucbds-infra/otter-grader, jupyter/nbgrader and ccha23/cs1302i21a.
KNOWN_LAYOUTS = (
    ("examples/*/*.ipynb", "docs/tutorial/demo.ipynb", "test/test_assign/files/*.ipynb"),
    ("nbgrader/docs/source/user_guide/source/*/*.ipynb",),
    ("source/Lab*/*.ipynb",),
)
TIMEOUT_SECONDS = 900  # for all the variants of one notebook


def find_source_notebooks(checkout: Path) -> list[Path]:
    """Return the notebooks with tests in a known checkout, or else all those below `checkout`."""
    known = [path for layout in KNOWN_LAYOUTS for pattern in layout for path in sorted(checkout.glob(pattern))]
    paths = [checkout] if checkout.is_file() else known or sorted(checkout.rglob("*.ipynb"))
    return [path.resolve() for path in paths if _has_python_tests(json.loads(path.read_bytes()))]


def _has_python_tests(notebook: dict) -> bool:
    if notebook["metadata"].get("kernelspec", {}).get("language", "python").lower() != "python":
        return False
    for cell in notebook["cells"]:
        metadata = cell["metadata"].get("nbgrader", {})
        if "# BEGIN TESTS" in "".join(cell["source"]) or (metadata.get("grade") and not metadata.get("solution")):
            return True
    return False


def run_native_tool(path: Path, cache_directory: Path, mutant_count: int) -> Path:
    """Return the directory with the variants of `path` and, unless its tool failed, their `verdicts.json`."""
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:10]
    directory = cache_directory / f"{path.stem}-{digest}-{mutant_count}"
    if (directory / "log.txt").is_file():
        return directory
    directory.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "benchmarks.compatibility.native", path, directory, str(mutant_count)]
    environment = os.environ | SINGLE_THREAD_ENVIRONMENT
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment, start_new_session=True
    ) as process:
        try:
            log = process.communicate(timeout=TIMEOUT_SECONDS)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            log = b"timed out"
    (directory / "log.txt").write_bytes(log)
    return directory
