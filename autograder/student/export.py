"""Writes the zip to hand in, and runs the public checks on its contents in a new process."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.assignment.directory import PACKAGE_DIRECTORY, STARTER_DIRECTORY, Assignment
from autograder.errors import SubmissionRejected, UsageError
from autograder.results import Result
from autograder.student.checker import check_files, load_checks
from autograder.student.saving import SavedNotebook

PUBLIC_FILES_NAME = "public-files.json"
RESULT_FILE_NAME = ".result.json"
CHECK_TIMEOUT_SECONDS = 600


def collect_submission_files(assignment: Assignment, notebook: SavedNotebook) -> dict[str, bytes]:
    """Return the notebook, and the modules that this kernel has imported from the handout's directory."""
    directory, files = assignment.public_directory, {notebook.path.name: notebook.content}
    for name, module in list(sys.modules.items()):
        # Matching the path to the module's name excludes a virtual environment inside the handout.
        stem, module_file = name.replace(".", "/"), getattr(module, "__dict__", {}).get("__file__")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if isinstance(module_file, str) and module_file.endswith(".py") and Path(module_file) == directory / path:
                files[path] = Path(module_file).read_bytes()
    answer_paths = (directory / name for name in assignment.settings.answer_file_names)
    files |= {path.name: path.read_bytes() for path in answer_paths if path.is_file()}
    return {path: content for path, content in files.items() if not path.startswith("autograder/")}


def write_zip(notebook_path: Path, files: dict[str, bytes]) -> Path:
    """Name the zip as otter does, so that grading reads only the latest of several."""
    path = notebook_path.with_name(f"{notebook_path.stem}_{datetime.now():%Y_%m_%dT%H_%M_%S_%f}.zip")
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def check_zip(assignment: Assignment, zip_path: Path) -> Result:
    """Check the zip in a copy of the handout that has none of the student's other files."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        directory = Path(name)
        shutil.copytree(PACKAGE_DIRECTORY, directory / PACKAGE_DIRECTORY.name)
        for path in json.loads((STARTER_DIRECTORY / PUBLIC_FILES_NAME).read_bytes()):
            if (source := assignment.public_directory / path).is_file():
                (directory / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, directory / path)
        shutil.unpack_archive(zip_path, directory)
        try:
            process = subprocess.run(
                [sys.executable, "-m", __name__],
                cwd=directory,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                timeout=CHECK_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise UsageError(f"The checks did not finish in {CHECK_TIMEOUT_SECONDS} seconds.") from None
        if not (directory / RESULT_FILE_NAME).is_file():
            last_line = process.stderr.strip().rpartition("\n")[2]
            raise UsageError(last_line or f"Python exited with status {process.returncode}.")
        return msgspec.json.decode((directory / RESULT_FILE_NAME).read_bytes(), type=Result)


def _write_result() -> None:
    assignment = Assignment.from_handout()
    try:
        questions = load_checks(assignment)
        result = check_files(assignment, questions, questions)
    except (SubmissionRejected, UsageError) as error:
        sys.exit(error.args[-1])
    (assignment.public_directory / RESULT_FILE_NAME).write_bytes(msgspec.json.encode(result))


if __name__ == "__main__":
    _write_result()
