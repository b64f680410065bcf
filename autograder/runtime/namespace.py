"""The student's global namespace, and which frames and modules belong to their program."""

import linecache
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.results import SourceLocation
from autograder.rpc.exceptions import truncate_location
from autograder.runtime.helpers import is_helper_module
from autograder.runtime.patching import is_relay

LAZY_IMPORT_TYPE = getattr(types, "LazyImportType", None)  # a handout may run on a Python older than 3.15

type Scope = dict[str, Any]


class StudentNamespace:
    def __init__(self, variables: Scope) -> None:
        self.variables = variables
        self.directory = str(Path.cwd())
        self.public_names: frozenset[str] = frozenset()  # the questions and the `given` names
        self.pure_names: frozenset[str] = frozenset()
        self.script_scopes: list[Scope] = []  # of the files that `%run` has run
        self._listing_labels: frozenset[str] = frozenset()

    def register_program(self, listings: dict[str, str], public_names: list[str], pure_names: list[str]) -> None:
        self._listing_labels = frozenset(listings)
        self.public_names, self.pure_names = frozenset(public_names), frozenset(pure_names)
        for label, text in listings.items():
            linecache.cache[label] = len(text), None, text.splitlines(keepends=True), label

    def look_up(self, name: str, default: Any = None) -> Any:
        """Read a global as the program's own code would, which resolves a lazy import."""
        value = self.variables.get(name, default)
        if type(value) is LAZY_IMPORT_TYPE:
            value = self.variables[name] = value.resolve()
        return value

    def find_public_class(self, name: str, base: type = object) -> Any:
        """Return this program's version of one of the assignment's classes, or None."""
        candidate = self.look_up(name) if name in self.public_names else None
        return candidate if isinstance(candidate, type) and issubclass(candidate, base) else None

    def list_helper_scopes(self) -> list[Scope]:
        scopes = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
        return [scope for scope in scopes if self._is_helper_scope(scope)] + self.script_scopes

    def locate_exception(self, error: BaseException) -> SourceLocation | None:
        return self.locate_innermost_line(traceback.walk_tb(error.__traceback__))

    def locate_innermost_line(self, frames: Iterable[tuple[types.FrameType, int]]) -> SourceLocation | None:
        """Return the last line of the student's own code in `frames`, which run from outermost to innermost."""
        student_frames = [(frame, line_number) for frame, line_number in frames if self.is_student_frame(frame)]
        if not student_frames:
            return None
        frame, line_number = student_frames[-1]
        file_name, function_name = frame.f_code.co_filename, frame.f_code.co_name
        if file_name in self._listing_labels:
            label = file_name
        else:
            label = Path(file_name).name if self._is_helper_scope(frame.f_globals) else "its cell"
        source_line = linecache.getline(file_name, line_number).strip()
        function_name = "" if function_name.startswith("<") else function_name
        return truncate_location(SourceLocation(label, line_number, function_name, source_line))

    def is_student_frame(self, frame: types.FrameType) -> bool:
        is_own_scope = frame.f_globals is self.variables or self._is_helper_scope(frame.f_globals)
        return is_own_scope and not is_relay(frame.f_code)

    def _is_helper_scope(self, scope: Scope) -> bool:
        if any(scope is script_scope for script_scope in self.script_scopes):
            return True
        return is_helper_module(str(scope.get("__name__")), str(scope.get("__file__")), self.directory)
