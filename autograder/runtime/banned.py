"""Detecting calls of banned functions. The guard replaces their code objects, so no alias avoids it.

A callable without a code object, such as a built-in, is left to `CallMonitor`.
"""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

from autograder.assignment.banned_names import qualify_name
from autograder.runtime.call_monitor import CallMonitor


class BannedCallDetected(BaseException):
    """Stops the call. Catching it does not help, because the guard has recorded the use."""


def _trap(*args: object, **kwargs: object) -> object:
    guard: Any = ...  # this constant is replaced by the guard, in a copy of the code object
    return guard.handle_call(args, kwargs)


class BannedCallGuard:
    """Active inside `with`, so that the rest of a notebook may use what graded functions may not."""

    def __init__(self, banned_names: list[str]) -> None:
        self.banned_names = banned_names
        self.is_active = False
        self.used_name = ""  # the banned name that was called since the guard was entered
        self._traps: list[tuple[FunctionType, CodeType, CodeType]] = []  # function, original code, trap
        self._scanned_module_count = 0
        self.monitor = CallMonitor(self._report_use)
        for name in banned_names:
            _import_standard_module(name)

    def __enter__(self) -> None:
        self.used_name = ""
        self._set_active(is_active=True)
        self.cover_new_modules()

    def __exit__(self, *exception: object) -> None:
        self._set_active(is_active=False)

    def handle_call(self, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        frame = sys._getframe(1)
        if self._is_students_call(frame):
            self._report_use(frame.f_code.co_name)
        function = next(function for function, _, trap in self._traps if trap is frame.f_code)
        self._set_active(is_active=False)
        try:
            return function(*args, **kwargs)
        finally:
            self._set_active(is_active=True)

    def check_answer(self, function: object) -> None:
        """Detect an answer that is itself a banned callable, as after `my_sort = sorted`."""
        if name := self.monitor.find_banned_name(function):
            self._report_use(name)

    def find_banned_package(self, module_name: str) -> str:
        return next((name for name in self.banned_names if f"{module_name}.".startswith(f"{name}.")), "")

    def cover_new_modules(self) -> None:
        if self._scanned_module_count != len(sys.modules):
            self._set_active(is_active=False)
            self.scan_modules()
            self._set_active(is_active=True)

    def scan_modules(self) -> None:
        """Find the banned functions in the modules that are loaded."""
        self._scanned_module_count = len(sys.modules)
        functions = {function: name for name in self.banned_names for function in _find_functions(name)}
        self.monitor.set_targets([(each, name) for name in self.banned_names for each in _find_native_callables(name)])
        constants = tuple(self if constant is ... else constant for constant in _trap.__code__.co_consts)
        self._traps = [
            (function, function.__code__, _trap.__code__.replace(co_name=name, co_consts=constants))
            for function, name in functions.items()
        ]

    def _set_active(self, *, is_active: bool) -> None:
        self.is_active = is_active
        for function, original_code, trap in self._traps:
            function.__code__ = trap if is_active else original_code
        if is_active:
            self.monitor.start()
        else:
            self.monitor.stop()

    def _is_students_call(self, frame: FrameType) -> bool:
        """A call that a library makes while it is imported is not the student's, nor is one by pytest or a test."""
        callers = [caller for caller, _ in traceback.walk_stack(frame)]
        if any("importlib._bootstrap" in caller.f_code.co_filename for caller in callers):
            return False
        for caller in callers:
            module_name = str(caller.f_globals.get("__name__"))
            if module_name == "autograder.rpc.invocation" or self.monitor.is_students_code(caller):
                return True
            if module_name == "autograder.runtime.suite_run":
                return False
        return True

    def _report_use(self, name: str) -> NoReturn:
        self.used_name = name
        raise BannedCallDetected


def _import_standard_module(banned_name: str) -> None:
    """An answer may import it in the middle of a call, which is too late for a scan."""
    if (root := banned_name.partition(".")[0]) in sys.stdlib_module_names:
        with suppress(ImportError):
            importlib.import_module(root)


def _find_native_callables(banned_name: str) -> list[Any]:
    if module := sys.modules.get(banned_name):
        return [
            member
            for name, member in vars(module).items()
            if not name.startswith("_") and _needs_monitor(member)
            if f"{getattr(member, '__module__', '')}.".lstrip("_").startswith(f"{banned_name}.")
            if not isinstance(member, type) or not issubclass(member, BaseException)
        ]
    return [member for member in _list_members(banned_name) if _needs_monitor(member)]


def _needs_monitor(member: Any) -> bool:
    """Return whether `member` is a callable that has no code object for the guard to replace."""
    if isinstance(member, type):
        return not any(isinstance(getattr(each, "__func__", each), FunctionType) for each in vars(member).values())
    if not callable(member):
        return False
    function = inspect.unwrap(getattr(member, "__func__", None) or member)
    return not isinstance(function, FunctionType) or bool(function.__closure__)


def _find_functions(banned_name: str) -> Iterator[FunctionType]:
    is_package = banned_name in sys.modules
    for member in _list_members(banned_name):
        for attribute in vars(member).values() if isinstance(member, type) else [member]:
            function = inspect.unwrap(getattr(attribute, "__func__", None) or attribute)
            if not isinstance(function, FunctionType) or function.__closure__:
                continue
            # A package may wrap another's functions, as sklearn does NumPy's. Those stay allowed.
            if not is_package or f"{function.__globals__.get('__name__')}.".startswith(f"{banned_name}."):
                yield function


def _list_members(banned_name: str) -> list[Any]:
    if banned_name not in sys.modules:
        root, *attributes = qualify_name(banned_name).split(".")
        member: Any = sys.modules.get(root)
        for attribute in attributes:  # `getattr` on a package could import a submodule
            is_module = isinstance(member, ModuleType)
            member = vars(member).get(attribute) if is_module else inspect.getattr_static(member, attribute, None)
        return [] if member is None else [member]
    prefix = f"{banned_name}."
    modules = [module for name, module in list(sys.modules.items()) if f"{name}.".startswith(prefix) and module]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type | FunctionType) and f"{member.__module__}.".startswith(prefix)
    ]
