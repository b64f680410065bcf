"""The last step of `setup.sh`: grade the solution in a sandboxed worker, exactly as a submission is graded.

An image that cannot confine a worker, or on which the solution loses points, then fails to build.
"""

import sys
import tempfile
import time
from pathlib import Path

from autograder.assignment.lookup import open_assignment
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.platforms.gradescope import DEFAULT_TIMEOUT_SECONDS, run_passes
from autograder.reports.text import format_question
from autograder.sandbox.launcher import find_protected_paths


def grade_solution(source_directory: Path, assignment_name: str) -> list[str]:
    """Return a description of each failure."""
    assignment = open_assignment(source_directory / "assignments" / assignment_name)
    deadline = time.monotonic() + DEFAULT_TIMEOUT_SECONDS
    with tempfile.TemporaryDirectory() as submission:
        for path, content in assignment.read_solution_files().items():
            write_atomically(Path(submission, path), content)
        protected_paths = find_protected_paths(assignment, [source_directory])
        *_, (_, result) = run_passes(assignment, Path(submission), protected_paths, (deadline, deadline))
    if result.status != "graded":
        return [result.staff_log or result.message]
    return [format_question(question) for question in result.questions if question.first_failure]


def main(root: str, assignment_name: str) -> None:
    try:
        failures = grade_solution(Path(root, "source"), assignment_name)
    except UsageError as error:
        failures = [str(error)]
    if failures:
        sys.exit("\n".join(["The solution cannot be graded to full marks on this image:", *failures]))
    print("The solution gets full marks in a sandboxed worker.")


if __name__ == "__main__":
    main(*sys.argv[1:])
