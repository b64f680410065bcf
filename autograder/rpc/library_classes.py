"""Identifying the library class of a remote object, so that `isinstance` and `type` work on its proxy."""

import sys
import sysconfig
from typing import Any

from autograder.rpc.codecs.library_objects import EncodedEstimator
from autograder.rpc.codecs.references import SenderReference
from autograder.rpc.codecs.registry import find_entry

# A proxy that claimed one of these packages' classes could mislead the grader's own code.
RESERVED_PACKAGES = frozenset({"_pytest", "autograder", "builtins", "hypothesis", "pytest", "types", "unittest"})
LIBRARY_MARKERS = ("site-packages", "dist-packages", sysconfig.get_path("stdlib"))


def is_library_class(value_type: type) -> bool:
    package_name = value_type.__module__.partition(".")[0]
    file_name = str(getattr(sys.modules.get(package_name), "__file__", ""))
    is_installed = package_name in sys.stdlib_module_names or any(marker in file_name for marker in LIBRARY_MARKERS)
    return is_installed and package_name not in RESERVED_PACKAGES


def name_library_class(value_type: type) -> str:
    """Return "module:name" for `value_type` or its nearest library base class, or "" if it has none."""
    return next((f"{base.__module__}:{base.__name__}" for base in value_type.__mro__ if is_library_class(base)), "")


def find_library_class(qualified_name: str) -> type | None:
    """Resolve an untrusted name. Nothing is imported: a check cannot test for a class that is not loaded."""
    module_name, _, class_name = qualified_name.partition(":")
    candidate: Any = getattr(sys.modules.get(module_name), "__dict__", {}).get(class_name)
    if not issubclass(type(candidate), type) or not is_library_class(candidate):
        return None
    # A proxy must never pass for plain data, which the comparison helpers read directly.
    entry = find_entry(candidate)
    return candidate if entry is SenderReference or entry is EncodedEstimator else None
