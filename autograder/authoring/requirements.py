"""The requirements.txt of each zip, derived from the distributions that are installed where `build` runs."""

from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, distribution, requires

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.assignment.directory import Assignment

DISTRIBUTION_NAME = "property-autograder"
# The zips that grade run on Linux, whichever system builds them.
LINUX_MARKERS = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
HANDOUT_DEPENDENCIES = ("hypothesis", "msgspec", "pytest")
HANDOUT_NUMPY = "numpy>=2.0"  # wider than the package's range, so that Colab keeps the NumPy that it has loaded
NOTEBOOK_REQUIREMENTS = ("otter-grader>=7,<8", "ipykernel", "jupyterlab")


def list_handout_requirements(assignment: Assignment) -> list[str]:
    """Return the package's own version ranges for the libraries that the handout's runtime imports."""
    dependencies = _list_dependencies(requires(DISTRIBUTION_NAME))
    runtime = [str(dependency) for dependency in dependencies if dependency.name in HANDOUT_DEPENDENCIES]
    return [
        HANDOUT_NUMPY,
        *runtime,
        *assignment.settings.requirements,
        "# For the notebook only:",
        *NOTEBOOK_REQUIREMENTS,
    ]


def list_grading_requirements(assignment: Assignment) -> list[str]:
    """Pin the dependencies of the package and of the assignment, transitively, to their installed versions."""
    lines: set[str] = set()
    pending = _list_dependencies(requires(DISTRIBUTION_NAME))
    for line in assignment.settings.requirements:
        try:
            pending += _list_dependencies([line])
        except InvalidRequirement:  # a bare URL or an option, which pip accepts
            lines.add(line)
    visited: set[Requirement] = set()
    while pending:
        requirement = pending.pop()
        if requirement not in visited:
            visited.add(requirement)
            line, dependencies = _pin_requirement(requirement)
            lines.add(line)
            pending += dependencies
    return sorted(lines)


def _pin_requirement(requirement: Requirement) -> tuple[str, list[Requirement]]:
    """Return its line and its dependencies. A requirement that no installed version satisfies is left to pip."""
    try:
        installed = distribution(requirement.name)
    except PackageNotFoundError:
        return str(requirement), []
    if requirement.url or not requirement.specifier.contains(installed.version, prereleases=True):
        return str(requirement), []
    # A package index has no local versions, such as 2.1+cpu.
    line = f"{canonicalize_name(requirement.name)}=={Version(installed.version).public}"
    return line, _list_dependencies(installed.requires, requirement.extras)


def _list_dependencies(lines: list[str] | None, extras: Iterable[str] = ()) -> list[Requirement]:
    """Return the requirements in `lines` that apply on Linux with `extras`."""
    environments = [LINUX_MARKERS | {"extra": extra} for extra in ("", *extras)]
    requirements = map(Requirement, lines or ())
    return [each for each in requirements if not each.marker or any(map(each.marker.evaluate, environments))]
