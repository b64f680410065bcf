"""The command line's grammar."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

ASSIGNMENT_HELP = "an assignment's name or directory, an otter master notebook, or an nbgrader source notebook"


def parse_arguments(arguments: list[str]) -> tuple[str, dict[str, Any]]:
    """Return the subcommand's name, and the keyword arguments of its function."""
    parser = ArgumentParser(prog="autograder", description="Grade Python assignments with property tests.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, (description, add_arguments) in COMMANDS.items():
        add_arguments(commands.add_parser(name, help=description, description=description, allow_abbrev=False))
    if not arguments or arguments[0] not in commands.choices:
        parser.parse_args(arguments or ["--help"])  # exits with the help or with an error
        parser.error("the command must come first")
    # Only a subcommand's own parser allows options between positional arguments.
    return arguments[0], vars(commands.choices[arguments[0]].parse_intermixed_args(arguments[1:]))


def _add_grade_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", help=ASSIGNMENT_HELP)
    parser.add_argument(
        "submission_paths",
        nargs="*",
        type=Path,
        metavar="submissions",
        help="files, directories or an LMS download to add to the class (default: regrade the class)",
    )
    _add_output_option(parser, "out")
    parser.add_argument("--prune", action="store_true", help="remove the students who are not among the submissions")
    _add_integer_option(
        parser,
        "-j",
        "--jobs",
        dest="process_count",
        minimum=1,
        default=0,
        help="how many to grade at once (default: all cores)",
    )
    parser.add_argument(
        "--marks",
        dest="marks_paths",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="your own sheet of student, question, points, comment; may be repeated",
    )
    parser.add_argument(
        "--gradebook", dest="gradebook_path", type=Path, metavar="FILE", help="an LMS gradebook or a roster to fill in"
    )
    parser.add_argument("--column", metavar="NAME", help="the gradebook's column for this assignment")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")
    _add_unconfined_option(parser)


def _add_serve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("output_directory", type=Path, metavar="OUT", help="the output directory of `grade`")
    _add_integer_option(
        parser, "--port", minimum=0, maximum=65_535, help="the port to listen on (default: 8642, or else a free one)"
    )


def _add_build_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", help=ASSIGNMENT_HELP)
    _add_output_option(parser, "dist")


def _add_audit_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", nargs="?", help=f"{ASSIGNMENT_HELP} (default: all of the course)")
    _add_integer_option(
        parser,
        "--seeds",
        dest="seed_count",
        minimum=0,
        default=0,
        help="also try the right answers on cases from N other seeds",
    )
    parser.add_argument("--mutate", action="store_true", help="also mutate the solution and list the survivors")
    _add_unconfined_option(parser)


def _add_new_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="what students' files will be called, such as `loops`")
    parser.add_argument("--notebook", action="store_true", help="write one otter master notebook, NAME.ipynb")


def _add_demo_arguments(parser: ArgumentParser) -> None:
    _add_integer_option(
        parser,
        "--students",
        dest="student_count",
        minimum=1,
        maximum=10_000,
        default=60,
        help="the size of the class (default: 60)",
    )
    _add_output_option(parser, "autograder-demo")
    _add_unconfined_option(parser)


COMMANDS = {
    "grade": ("Grade submissions, and write grades, feedback and a class report.", _add_grade_arguments),
    "serve": ("Start the marking app for a graded class, and print its address.", _add_serve_arguments),
    "build": (
        "Audit an assignment, refresh its stubs, and write its handout, Gradescope and otter zips.",
        _add_build_arguments,
    ),
    "audit": (
        "Grade the checks: right answers must pass, and known mistakes and empty answers must not.",
        _add_audit_arguments,
    ),
    "new": (
        "Start an assignment, in the current directory's course, that already builds, audits and grades.",
        _add_new_arguments,
    ),
    "demo": ("Generate a synthetic class, and grade it on the built-in `polyfit`.", _add_demo_arguments),
}


def _add_output_option(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "-o",
        "--out",
        dest="output_directory",
        type=Path,
        default=Path(default),
        metavar="DIRECTORY",
        help=f"the directory to write to (default: {default})",
    )


def _add_unconfined_option(parser: ArgumentParser) -> None:
    description = "run students' code with your own rights, where it cannot be confined"
    parser.add_argument("--unconfined", action="store_true", help=description)


def _add_integer_option(
    parser: ArgumentParser, *flags: str, minimum: int, maximum: float = math.inf, **options: Any
) -> None:
    def parse_integer(text: str) -> int:
        if text.isdecimal() and minimum <= int(text) <= maximum:
            return int(text)
        allowed = f"{minimum} or more" if maximum == math.inf else f"from {minimum} to {maximum:,}"
        raise ArgumentTypeError(f"it must be a whole number, {allowed}, and not {text!r}")

    parser.add_argument(*flags, type=parse_integer, metavar="N", **options)
