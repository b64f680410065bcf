"""The `autograder` command. Each subcommand imports what it needs, so that `--help` and reruns are fast."""

import gc
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
lazy import shlex
lazy import shutil

from autograder.assignment.banned_names import validate_banned_packages
from autograder.assignment.directory import BUILT_IN_COURSE, Assignment, list_assignment_directories
from autograder.assignment.lookup import find_assignment
from autograder.assignment.notebook import NotebookAssignment
from autograder.cli.arguments import parse_arguments
from autograder.errors import UsageError
from autograder.reports.text import escape_unprintable
from autograder.threads import SINGLE_THREAD_ENVIRONMENT
lazy from autograder.authoring.audit import AuditReport


def run_grade(assignment: str, output_directory: Path, **options: Any) -> int:
    from autograder.batch.job import GradingJob
    from autograder.batch.run import grade_class

    job = GradingJob(assignment=_load_assignment(assignment), output_directory=output_directory, **options)
    outcome = grade_class(job)
    print(f"{outcome.summary}\n\nGrades: {output_directory / 'grades.csv'}\nReport: {output_directory / 'report.html'}")
    return 1 if outcome.has_grader_errors else 0


def run_build(assignment: str, output_directory: Path) -> int:
    from autograder.authoring.build import build_zips
    from autograder.authoring.manifest import list_omitted_paths

    source = _load_assignment(assignment)
    omitted = list_omitted_paths(source)
    for path in build_zips(source, output_directory):
        print(f"Wrote {path}")
    if omitted:
        print(f"Not shipped: {', '.join(omitted)}. If students need one, list it under `data` in assignment.toml.")
    return 0


def run_audit(assignment: str | None, seed_count: int, mutate: bool, unconfined: bool) -> int:
    directories = list_assignment_directories(Path.cwd()) or list_assignment_directories(BUILT_IN_COURSE)
    problem_count = 0
    for selected in [_load_assignment(assignment)] if assignment else map(Assignment.from_directory, directories):
        report = _audit_assignment(selected, seed_count, mutate, unconfined)
        verdict = f"{selected.name} {'FAILS' if report.problems else 'passes'} its audit."
        lines = [*report.lines, *(f"✗ {problem}" for problem in report.problems), verdict]
        print(escape_unprintable("\n".join(lines)), end="\n\n")
        problem_count += len(report.problems)
    return 1 if problem_count else 0


def _audit_assignment(assignment: Assignment, seed_count: int, mutate: bool, unconfined: bool) -> AuditReport:
    from autograder.authoring.audit import audit_assignment, audit_seeds
    from autograder.authoring.notebook_audit import audit_notebook_assignment
    from autograder.grading.answer_key import AnswerKey

    if isinstance(assignment, NotebookAssignment):
        if seed_count or mutate:
            raise UsageError("--seeds and --mutate are not supported for otter and nbgrader assignments.")
        return audit_notebook_assignment(assignment)
    key = AnswerKey(assignment)
    report = audit_assignment(key)
    report.problems += audit_seeds(assignment, seed_count)
    if mutate and not report.problems:
        from autograder.authoring.mutate import audit_mutants

        audit_mutants(key, report, unconfined)
    return report


def run_new(name: str, notebook: bool) -> int:
    from autograder.authoring.new import start_assignment, start_notebook

    for path in (start_notebook if notebook else start_assignment)(Path.cwd(), name):
        print(f"Wrote {path.relative_to(Path.cwd())}")
    argument = f"{name}.ipynb" if notebook else name
    print(f"\nNext: autograder audit {argument}, then autograder build {argument}")
    return 0


def run_demo(output_directory: Path, student_count: int, unconfined: bool) -> int:
    from autograder.authoring.synthetic import write_class

    polyfit, submissions = BUILT_IN_COURSE / "assignments" / "polyfit", output_directory / "submissions"
    write_class(Assignment.from_directory(polyfit), submissions, student_count)
    print(f"Generated {student_count} synthetic students in {submissions}\n")
    graded = output_directory / "graded"
    exit_status = run_grade(str(polyfit), graded, submission_paths=[submissions], prune=True, unconfined=unconfined)
    command = shlex.join([*_get_own_command(), "serve", str(graded)])
    print(f"\nTo mark the written answers in your browser, run: {command}")
    return exit_status


def _get_own_command() -> list[str]:
    """Return how to start this program again. Its virtual environment may not be on PATH."""
    if Path(sys.argv[0]).name == "__main__.py":
        return [sys.executable, "-m", "autograder"]
    return ["autograder" if shutil.which("autograder") == sys.argv[0] else sys.argv[0]]


def run_serve(output_directory: Path, port: int | None) -> int:
    from autograder.web.server import serve_class

    serve_class(output_directory, port)
    return 0


COMMAND_FUNCTIONS: dict[str, Callable[..., int]] = {
    "grade": run_grade,
    "serve": run_serve,
    "build": run_build,
    "audit": run_audit,
    "new": run_new,
    "demo": run_demo,
}


def main() -> None:
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)  # before NumPy loads
    gc.set_threshold(50_000)  # calls and replies make many objects, and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    command, options = parse_arguments(sys.argv[1:])
    try:
        sys.exit(COMMAND_FUNCTIONS[command](**options))
    except (UsageError, OSError) as error:
        print(f"Error: {escape_unprintable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # skips a slow garbage collection at exit


def _load_assignment(name_or_path: str) -> Assignment:
    assignment = find_assignment(name_or_path)
    validate_banned_packages(assignment)
    return assignment
