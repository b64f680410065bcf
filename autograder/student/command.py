"""`python -m autograder check [QUESTION ...]`, inside a handout."""

import argparse
import io
import sys

from autograder.assignment.directory import Assignment
from autograder.assignment.settings import suggest_name
from autograder.errors import SubmissionRejected, UsageError
from autograder.gc_control import freeze_gc


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m autograder", description="Run the public checks on your work.")
    parser.add_argument("command", choices=["check"])
    parser.add_argument("questions", nargs="*", metavar="QUESTION", help="by default, all of them")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # some console encodings lack the check mark
    try:
        sys.exit(_run_checks(parser.parse_args().questions))
    except (UsageError, SubmissionRejected) as error:
        sys.exit(f"Error: {error.args[-1]}")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error.name} is not installed. Run: python -m pip install -r requirements.txt")
    except KeyboardInterrupt:
        sys.exit(130)


def _run_checks(question_ids: list[str]) -> int:
    with freeze_gc():
        from autograder.student.checker import check_files, format_report, load_checks, read_hidden_points

    assignment = Assignment.from_handout()
    names = list(read_hidden_points())
    for name in question_ids:
        if name not in names:
            raise UsageError(f"There is no question `{name}`. {suggest_name(name, names)}")
    result = check_files(assignment, load_checks(assignment), question_ids or names)
    print(format_report(result))
    return int(any(question.first_failure for question in result.questions))
