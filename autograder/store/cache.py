"""A disk cache of results, keyed by everything that a result depends on."""

import hashlib
import shutil
import sys
from pathlib import Path

import msgspec

from autograder.assignment.directory import PACKAGE_DIRECTORY
from autograder.files import write_atomically
from autograder.results import Result

type Files = dict[str, bytes]


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()[:32]


def compute_framework_digest() -> str:
    sources = [*PACKAGE_DIRECTORY.rglob("*.py"), *PACKAGE_DIRECTORY.glob("reports/templates/*")]
    return compute_digest([path.read_bytes() for path in sorted(sources)])


def list_installed_packages() -> list[str]:
    """Return the names of the packages' metadata directories, which include the versions."""
    directories = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return sorted(path.name for directory in directories for path in directory.glob("*-info"))


class ResultCache:
    """The results of one grader: one assignment's content, confinement mode, framework and set of packages."""

    def __init__(self, directory: Path, assignment_digest: str, confinement: str) -> None:
        environment = compute_framework_digest(), sys.version, list_installed_packages()
        self._directory = directory / compute_digest(assignment_digest, confinement, environment)

    def load_result(self, key: str) -> Result | None:
        try:
            return msgspec.json.decode((self._directory / key).read_bytes(), type=Result)
        except OSError, msgspec.DecodeError:
            return None

    def save_result(self, key: str, result: Result) -> bool:
        """Return whether `result` was cached. A grader error is not, since its cause may be transient."""
        if result.status == "grader error":
            return False
        write_atomically(self._directory / key, msgspec.json.encode(result))
        return True

    def delete_other_graders(self) -> None:
        for directory in self._directory.parent.glob("[0-9a-f]" * 32):
            if directory != self._directory:
                shutil.rmtree(directory, ignore_errors=True)
