"""The operations that act on a program as a whole, rather than on one of its objects."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from autograder.runtime.codec import ServerCodec
from autograder.runtime.namespace import StudentNamespace
from autograder.runtime.relay import RelayedModule, load_known_answer
from autograder.runtime.scripts import run_script
from autograder.runtime.temporary_modules import SUITE_DIRECTORY


class ProgramOperations:
    """Each public method is an `Operation` of the same name."""

    def __init__(self, namespace: StudentNamespace, codec: ServerCodec) -> None:
        self._namespace, self._codec = namespace, codec

    def list_globals(self) -> list[str]:
        return list(self._namespace.variables)

    def set_global(self, name: str, value: object) -> None:
        self._namespace.variables[name] = value

    def delete_global(self, name: str) -> None:
        del self._namespace.variables[name]

    def load_known_answer(self, sources: dict[str, bytes], module_names: list[str], index: int | None) -> None:
        self._namespace.variables.update(load_known_answer(sources, module_names, index))

    def run_script(
        self,
        file_name: str,
        stdin: str,
        args: list[str],
        files: dict[str, bytes],
        program_files: dict[str, bytes] | None,
        function_name: str,
    ) -> object:
        """`function_name` is set to run a known answer instead of the file."""
        function = self._namespace.variables[function_name] if function_name else None
        return msgspec.to_builtins(
            run_script(file_name, stdin, args, files, program_files, function), builtin_types=[bytes]
        )

    def run_suite(
        self,
        files: dict[str, bytes],
        file_name: str,
        module_name: str,
        selected_ids: list[str] | None,
        report: Callable[[object], object],
        relay: tuple[list[str], Callable[..., Any]] | None = None,
    ) -> None:
        """With `relay`, the tests import those names of another worker's module instead of this program."""
        from autograder.runtime.suite_run import SuiteRun, create_module_view  # most workers never need pytest

        if relay:
            relayed_module = RelayedModule(*relay)
            self._codec.proxy_factory = relayed_module.create_proxy
            module = create_module_view(module_name, relayed_module)
        else:
            module = create_module_view(module_name, self._namespace.variables, has_metadata=True)
        locate_exception = self._namespace.locate_exception
        run = SuiteRun(module, selected_ids, lambda outcome: report(msgspec.to_builtins(outcome)), locate_exception)
        directory = Path(self._namespace.directory, SUITE_DIRECTORY)
        run.run(files, file_name, directory if directory.is_dir() else None)
