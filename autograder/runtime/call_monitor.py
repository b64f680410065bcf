"""Detecting the student's own calls of banned built-ins, methods and other callables that have no code to replace."""

import builtins
import dis
import sys
from collections.abc import Callable
from functools import partial
from types import BuiltinMethodType, CodeType, FrameType, MethodType
from typing import Any, NoReturn

TOOL_IDS = (4, 3)  # those that `sys.monitoring` does not reserve for debuggers, coverage tools and profilers
SCRIPT_AND_ANSWER_MODULES = ("__main__", "solution", "alternatives", "mistakes")


class CallMonitor:
    """Listens to `sys.monitoring` only between `start` and `stop`, and only if there are `targets`."""

    def __init__(self, report_use: Callable[[str], NoReturn]) -> None:
        self.is_student_frame: Callable[[FrameType], bool] = lambda frame: False
        self._report_use = report_use
        self._targets: dict[int, tuple[Any, str]] = {}  # the callable and its banned name, by `id`
        self._passed_names: dict[CodeType, dict[int, str]] = {}  # for the student's code objects, by call offset
        self._tool_id: int | None = None

    def set_targets(self, targets: list[tuple[Any, str]]) -> None:
        self._targets = {id(target): (target, name) for target, name in targets}
        self._passed_names.clear()

    def start(self) -> None:
        if self._targets and self._tool_id is None:
            monitoring = sys.monitoring
            self._tool_id = next(tool_id for tool_id in TOOL_IDS if monitoring.get_tool(tool_id) is None)
            monitoring.use_tool_id(self._tool_id, "autograder")
            monitoring.register_callback(self._tool_id, monitoring.events.CALL, self._handle_call)
            monitoring.set_events(self._tool_id, monitoring.events.CALL)

    def stop(self) -> None:
        if self._tool_id is not None:
            sys.monitoring.set_events(self._tool_id, 0)
            sys.monitoring.free_tool_id(self._tool_id)
            self._tool_id = None

    def find_banned_name(self, function: Any) -> str:
        """Return the name under which `function`, or the callable that it binds or wraps, is banned, or ""."""
        function_type = type(function)
        if function_type is partial:
            return self.find_banned_name(function.func)
        if id(function) not in self._targets:
            if function_type is MethodType:
                function = function.__func__
            elif function_type is BuiltinMethodType:
                function = _find_descriptor(function)
        return self._targets[id(function)][1] if id(function) in self._targets else ""

    def _handle_call(self, code: CodeType, offset: int, function: Any, first_argument: Any) -> object:
        passed_names = self._passed_names.get(code)
        if passed_names is None:
            frame = sys._getframe(1)
            if not self.is_students_code(frame):
                return sys.monitoring.DISABLE
            passed_names = self._passed_names[code] = self._find_passed_names(frame)
        name = self.find_banned_name(function) or passed_names.get(offset)
        if not name and (
            function is map or function is filter or function is partial
        ):  # these call their argument from C
            name = self.find_banned_name(first_argument)
        if name:
            self._report_use(name)
        return None

    def is_students_code(self, frame: FrameType) -> bool:
        code, module_name = frame.f_code, str(frame.f_globals.get("__name__")).rpartition(".")[2]
        is_generated = code.co_filename == "<string>" and code.co_name.startswith("__")  # as by `dataclass`
        is_check = module_name.startswith(("test_", "conftest")) or module_name.endswith("_test")
        if is_generated or is_check or "site-packages" in code.co_filename:
            return False
        return self.is_student_frame(frame) or frame.f_globals.get("__name__") in SCRIPT_AND_ANSWER_MODULES

    def _find_passed_names(self, frame: FrameType) -> dict[int, str]:
        """Find the calls that pass a banned function by name, as `key=max` does. No event reports a call from C."""
        instructions = list(dis.get_instructions(frame.f_code))
        passed_names = {}
        for index, load in enumerate(instructions):
            if load.opname not in ("LOAD_GLOBAL", "LOAD_NAME"):
                continue
            value = frame.f_globals.get(load.argval, vars(builtins).get(load.argval))
            if not isinstance(value, type) and (name := self.find_banned_name(value)):
                calls = (each for each in instructions[index:] if each.opname in ("CALL", "CALL_KW"))
                if call := next((each for each in calls if _encloses_instruction(each, load)), None):
                    passed_names[call.offset] = name
        return passed_names


def _find_descriptor(method: Any) -> object:
    """Return `list.sort` for `items.sort`, and the descriptor in `vars(dict)` for `dict.fromkeys`."""
    owner = method.__self__
    classes = (owner if issubclass(type(owner), type) else type(owner)).__mro__
    return next((vars(each)[method.__name__] for each in classes if method.__name__ in vars(each)), None)


def _encloses_instruction(outer: dis.Instruction, inner: dis.Instruction) -> bool:
    first, second = outer.positions, inner.positions
    if not first or not second or None in (*first, *second):
        return False
    return (first.lineno, first.col_offset) <= (second.lineno, second.col_offset)
