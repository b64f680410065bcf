"""Resolving and validating the names in the `banned` setting."""

import builtins
import pkgutil
import sys
from importlib.util import find_spec

from autograder.assignment.directory import SETTINGS_FILE, Assignment
from autograder.assignment.settings import suggest_name
from autograder.errors import UsageError

# A course may ban one of these without installing it, so that an attempt to import it gets a clear message.
WELL_KNOWN_PACKAGES = frozenset(
    {"cv2", "jax", "keras", "lightgbm", "matplotlib", "more_itertools", "networkx", "nltk", "numba", "pandas", "PIL"}
    | {"polars", "scipy", "seaborn", "skimage", "sklearn", "statsmodels", "sympy", "tensorflow", "torch", "xgboost"}
)


def qualify_name(name: str) -> str:
    """Return `builtins.list.sort` for `list.sort`, and any name that is not built in unchanged."""
    root = name.partition(".")[0]
    return f"builtins.{name}" if hasattr(builtins, root) and root not in sys.stdlib_module_names else name


def validate_banned_members(assignment: Assignment) -> None:
    """Raise UsageError if a banned name is malformed, or is missing from an installed module or a built-in type."""
    for name in assignment.settings.banned:
        if not all(part.isidentifier() for part in name.split(".")):
            raise _build_error(assignment, name, "Write a dotted name, such as `sorted`, `list.sort` or `math.sqrt`.")
        parent, _, member = qualify_name(name).rpartition(".")
        if not parent or not _is_installed(parent):
            continue
        try:
            owner = pkgutil.resolve_name(parent)
        except (ImportError, AttributeError):
            raise _build_error(assignment, name, f"There is no `{parent}`.") from None
        if hasattr(owner, "__path__") and find_spec(f"{owner.__name__}.{member}"):
            continue
        if not hasattr(owner, member):
            members = [each for each in dir(owner) if not each.startswith("_")]
            raise _build_error(assignment, name, suggest_name(member, members))


def validate_banned_packages(assignment: Assignment) -> None:
    """Raise UsageError for an unknown package. This is for the author's machine: a grading image has fewer."""
    for name in assignment.settings.banned:
        root = qualify_name(name).partition(".")[0]
        if root.isidentifier() and root not in WELL_KNOWN_PACKAGES and not _is_installed(root):
            owners = [each.__name__ for each in (list, str, dict, set) if hasattr(each, name)]
            advice = f"Did you mean `{owners[0]}.{name}`?" if owners else "Correct it, or install the package."
            raise _build_error(assignment, name, f"`{root}` is neither built in nor an installed package. {advice}")


def _is_installed(name: str) -> bool:
    root = name.partition(".")[0]
    return root in sys.modules or find_spec(root) is not None


def _build_error(assignment: Assignment, name: str, advice: str) -> UsageError:
    path = assignment.public_directory / SETTINGS_FILE
    return UsageError(f"{path}: `banned` names `{name}`, which does not exist. {advice}")
