"""A minimal, byte-compiled virtual environment for each peer, cached in the user's cache directory."""

import os
import sys
from importlib.metadata import distributions, version
from pathlib import Path

from autograder.store.cache import compute_digest
from benchmarks.measure import measure_command

CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "property-autograder-benchmarks"


def ensure_environment(requirements: list[str]) -> Path:
    """Pin the libraries that checks import to this environment's versions, so that cases and results are identical."""
    requirements = [*requirements, *(f"{name}=={version(name)}" for name in ("numpy", "hypothesis", "msgspec"))]
    directory = CACHE_DIRECTORY / compute_digest(requirements, sys.version, sys.base_prefix)[:12]
    if not (directory / "ready").exists():
        print(f"Installing {' '.join(requirements)} in {directory}", file=sys.stderr)
        directory.mkdir(parents=True, exist_ok=True)
        measure_command([sys.executable, "-m", "venv", "--clear", directory], CACHE_DIRECTORY)
        measure_command(
            [directory / "bin" / "python", "-m", "pip", "install", "--compile", *requirements], CACHE_DIRECTORY
        )
        (directory / "ready").touch()
    return directory


def get_installed_version(directory: Path, package: str) -> str:
    [distribution] = distributions(name=package, path=[str(path) for path in directory.glob("lib/*/site-packages")])
    return distribution.version
