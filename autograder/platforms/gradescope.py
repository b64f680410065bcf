"""`run_autograder`: grade one submission in Gradescope's directory layout, which `otter run` also uses."""

import faulthandler
import gc
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from autograder.assignment.directory import Assignment
from autograder.assignment.lookup import open_assignment
from autograder.files import write_atomically
from autograder.grading.opening import open_grader
from autograder.intake.discovery import read_files
from autograder.platforms.policy import SubmissionMetadata, SubmissionPolicy
from autograder.reports.gradescope import Json, build_live_results_json
from autograder.reports.text import escape_unprintable
from autograder.results import Result
from autograder.sandbox.launcher import find_protected_paths
from autograder.threads import SINGLE_THREAD_ENVIRONMENT

METADATA_FILE = "submission_metadata.json"
DEFAULT_TIMEOUT_SECONDS = 600
# Fractions of Gradescope's timeout, after which it discards all results.
PUBLIC_DEADLINE, FINAL_DEADLINE, EXIT_DEADLINE = 0.35, 0.8, 0.9
GRADER_ERROR_MESSAGE = "The grader failed, which is no fault of yours. Tell your instructor."
RATE_LIMIT_LOG = "Out of looks: this is a copy of an earlier score. To change it, activate and regrade that submission."
TIMEOUT_NOTE = "The time for the whole submission ran out, so some checks may have failed for that alone."


def main(root: str, assignment_name: str, *extra_protected_paths: str) -> None:
    start_time, timeout = time.monotonic(), float(os.environ.get("TIMEOUT_SECONDS") or DEFAULT_TIMEOUT_SECONDS)
    faulthandler.dump_traceback_later(EXIT_DEADLINE * timeout, exit=True)  # also fires inside a C call
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    assignment = open_assignment(Path(root, "source", "assignments", assignment_name))
    deadlines = (start_time + PUBLIC_DEADLINE * timeout, start_time + FINAL_DEADLINE * timeout)
    for results in _generate_results(Path(root), assignment, [*map(Path, extra_protected_paths)], deadlines):
        write_atomically(Path(root, "results", "results.json"), msgspec.json.encode(results))
    gc.freeze()  # skips the slow collection at interpreter exit


def _generate_results(
    root: Path, assignment: Assignment, protected_paths: list[Path], deadlines: tuple[float, float]
) -> Iterator[Json]:
    """Yield successively more complete results, each valid if the process ends before the next."""
    settings = assignment.settings.gradescope
    policy = SubmissionPolicy(assignment.settings, _read_metadata(root / METADATA_FILE))
    if reason := policy.check_rate_limit():
        print(RATE_LIMIT_LOG, file=sys.stderr)
        yield policy.build_ungraded_results("out of looks", reason)
        return
    yield policy.build_ungraded_results("grader error", GRADER_ERROR_MESSAGE)
    protected_paths = find_protected_paths(
        assignment, [*protected_paths, *(root / name for name in ("source", "submission", "results", METADATA_FILE))]
    )
    for public, final in run_passes(assignment, root / "submission", protected_paths, deadlines):
        print(final.staff_log, end="", file=sys.stderr, flush=True)
        if public.status != "graded":
            yield policy.build_ungraded_results(public.status, escape_unprintable(public.message))
        else:
            visibility = "visible" if final is public else settings.hidden_visibility
            if final.status != "graded" and visibility == "visible":
                yield policy.build_ungraded_results("grader error", GRADER_ERROR_MESSAGE)
            else:  # a grader error in the hidden checks stays hidden, or it could signal their inputs
                yield policy.build_graded_results(build_live_results_json(public, final, visibility), visibility)


def run_passes(
    assignment: Assignment, submission: Path, protected_paths: list[Path], deadlines: tuple[float, float]
) -> Iterator[tuple[Result, Result]]:
    """Yield (result of the public checks, final result) before and after the hidden checks run."""
    with open_grader(assignment, protected_paths=protected_paths) as grader:
        key, grade = grader.key, partial(grader.grade, partial(read_files, submission))
        public = grade(hidden=False, deadline=deadlines[0])
        if public.status != "graded" or not key.has_hidden_results:
            yield public, public
            return
        yield public, key.build_ungraded_result("grader error", GRADER_ERROR_MESSAGE)
        final = grade(hidden=True, deadline=deadlines[1])
        yield public, replace(final, notes=(*final.notes, TIMEOUT_NOTE)) if time.monotonic() > deadlines[1] else final


def _read_metadata(path: Path) -> SubmissionMetadata:
    """Gradescope warns that the format may change, so invalid metadata does not prevent grading."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=SubmissionMetadata, strict=False)
    except (OSError, msgspec.DecodeError) as error:
        print(f"{path} cannot be read, so there is no late penalty and no limit on looks: {error}", file=sys.stderr)
        return SubmissionMetadata()


if __name__ == "__main__":
    main(*sys.argv[1:])
