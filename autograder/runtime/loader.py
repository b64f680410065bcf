"""Running the statements of a student's program."""

import builtins
import inspect
import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any

from autograder.rpc.messages import BeginProgram, RunStatement
from autograder.runtime.figures import close_figures
from autograder.runtime.helpers import HelperImporter, relabel_code
from autograder.runtime.namespace import Scope, StudentNamespace
from autograder.runtime.otter_stub import replace_otter
from autograder.runtime.shell import LazyShell, display
from autograder.runtime.stops import is_deliberate_stop, is_raised_explicitly

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# Jupyter runs every cell inside an event loop. Here, only a statement that awaits or uses one of these runs in one.
NEEDS_RUNNING_LOOP = frozenset({"create_task", "ensure_future", "gather", "get_running_loop"})


class StatementRunner:
    def __init__(self, namespace: StudentNamespace) -> None:
        self._namespace = namespace
        self._importer = HelperImporter(namespace.directory)
        self._shell = LazyShell(namespace.variables, self._run_script)
        self._event_loop: AbstractEventLoop | None = None
        self._is_notebook = False
        self._current_label = ""
        self.has_stopped = False  # the latest statement raised in order to stop its cell

    def begin_program(self, request: BeginProgram) -> None:
        self._namespace.register_program(request.listings, request.public_names, request.pure_names)
        self._is_notebook = request.is_notebook
        # A module has these too, because it may be an exported notebook.
        for name, value in {"display": display, "get_ipython": lambda: self._shell}.items():
            self._namespace.variables.setdefault(name, value)
        if request.is_notebook:
            vars(builtins).setdefault("display", display)  # for helper modules
        if request.path_in_package:
            self._join_package(Path(request.path_in_package))
        elif request.module_name:
            self._rename_module(request.module_name)

    def run_statement(self, request: RunStatement) -> None:
        if request.label != self._current_label:  # a new cell starts without figures
            self._current_label = request.label
            close_figures()
        code, directory = relabel_code(marshal.loads(request.code), request.label), self._namespace.directory
        self.has_stopped = False
        try:
            with replace_otter(), self._importer.tolerate_errors(request.tolerates_helper_errors):
                value = self._evaluate(code)
        except BaseException as error:
            self.has_stopped = is_deliberate_stop(error, code, self._namespace.variables, is_cell=self._is_notebook)
            if isinstance(error, KeyboardInterrupt) and is_raised_explicitly(error):  # as opposed to Ctrl-C
                raise SystemExit from error
            raise
        finally:
            if not os.getcwd().startswith(directory):  # noqa: PTH109 (this runs for every statement)
                os.chdir(directory)  # undo a `chdir` that was meant for the student's own computer
        if request.execution_count and value is not None:
            self._shell.record_output(value, request.execution_count)

    def take_helper_errors(self) -> dict[str, str]:
        """Return why helper modules failed to define names, by name, since the last call."""
        errors, self._importer.errors = self._importer.errors, {}
        return errors

    def _rename_module(self, name: str) -> None:
        """Register the program under `name`, unless that would replace a library."""
        variables = self._namespace.variables
        if name not in sys.stdlib_module_names and getattr(sys.modules.get(name), "__spec__", None) is None:
            sys.modules[name] = sys.modules[variables["__name__"]]
            variables["__name__"] = name

    def _evaluate(self, code: CodeType) -> Any:
        is_coroutine = code.co_flags & inspect.CO_COROUTINE

        async def evaluate_in_loop() -> Any:
            value = eval(code, self._namespace.variables)
            return await value if is_coroutine else value

        if is_coroutine or NEEDS_RUNNING_LOOP.intersection(code.co_names):
            return self._get_event_loop().run_until_complete(evaluate_in_loop())
        if "get_event_loop" in code.co_names:
            self._get_event_loop()
        return eval(code, self._namespace.variables)

    def _get_event_loop(self) -> "AbstractEventLoop":
        """One loop serves the whole program, so that a cell can await an earlier cell's task."""
        import asyncio

        with suppress(RuntimeError):
            return asyncio.get_running_loop()  # a local check in a kernel, whose loop must stay the current one
        self._event_loop = self._event_loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self._event_loop)
        return self._event_loop

    def _run_script(self, path: str, scope: Scope) -> None:
        self._namespace.script_scopes.append(scope)
        self._importer.run_file(path, scope)

    def _join_package(self, relative_path: Path) -> None:
        """Make the program the module at `relative_path`, so that its relative imports work."""
        variables, path = self._namespace.variables, self._namespace.directory / relative_path
        package = ".".join(relative_path.parent.parts)
        spec = ModuleSpec(package if path.name == "__init__.py" else f"{package}.{path.stem}", None, origin=str(path))
        if path.name == "__init__.py":
            spec.submodule_search_locations = variables["__path__"] = [str(path.parent)]
            sys.modules[package] = sys.modules[variables["__name__"]]
            variables["__name__"] = package
        variables.update(__spec__=spec, __package__=package, __file__=str(path))
        sys.path.append(str(path.parent))  # as when it is run as a script
