"""Importing an assignment's own modules."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from autograder.assignment.directory import Assignment


class _SourceOnlyLoader(SourceFileLoader):
    """Python's bytecode cache misses an edit that keeps a file's size and modification time."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SourceOnlyFinder:
    def __init__(self, prefixes: tuple[str, ...]) -> None:
        self._prefixes = prefixes

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if (
            spec
            and type(spec.loader) is SourceFileLoader
            and _is_assignment_module(name, spec.loader.path, self._prefixes)
        ):
            spec.loader = _SourceOnlyLoader(name, spec.loader.path)
        return spec


def _is_assignment_module(name: str, file_name: str, prefixes: tuple[str, ...]) -> bool:
    """A handout's directory also holds this package, and may hold a virtual environment."""
    return file_name.startswith(prefixes) and not name.startswith("autograder") and "site-packages" not in file_name


@contextmanager
def enable_assignment_imports(assignment: Assignment) -> Iterator[None]:
    """Make the assignment's modules importable, and unload them afterwards, since every assignment has a `solution`."""
    directories = (str(assignment.reference_directory), str(assignment.public_directory))
    original_path, original_finders, original_modules = sys.path[:], sys.meta_path[:], set(sys.modules)
    sys.path[:0] = directories
    prefixes = tuple(directory + os.sep for directory in directories)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _SourceOnlyFinder(prefixes))
    try:
        with assignment.use_data_directory():
            yield
    finally:
        sys.path[:], sys.meta_path[:] = original_path, original_finders
        for name in sys.modules.keys() - original_modules:
            if _is_assignment_module(name, str(vars(sys.modules[name]).get("__file__")), prefixes):
                del sys.modules[name]
