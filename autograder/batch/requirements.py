"""Checking that the packages that an assignment requires are installed."""

import shlex
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement

from autograder.assignment.directory import Assignment
from autograder.errors import UsageError


def check_requirements(assignment: Assignment) -> None:
    """Raise UsageError if one is missing, since every submission that imports it would fail."""
    problems = {line: problem for line in assignment.settings.requirements if (problem := _find_problem(line))}
    if problems:
        raise UsageError(
            f"`{assignment.name}` requires {' and '.join(f'{line} ({text})' for line, text in problems.items())}, "
            f"so nothing was graded. Run: python -m pip install {shlex.join(problems)}"
        )


def _find_problem(line: str) -> str:
    try:
        requirement = Requirement(line.partition(" #")[0])
    except InvalidRequirement:  # pip also accepts options, paths and URLs, which name no package
        return ""
    if requirement.marker and not requirement.marker.evaluate():
        return ""
    try:
        version = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return "not installed"
    return "" if requirement.specifier.contains(version, prereleases=True) else f"version {version} is installed"
