"""The modules beside a student's program. Like it, they load statement by statement, past errors."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograder.submission.modules import decode_module
from autograder.submission.statements import Statement, split_statements
from autograder.submission.versions import describe_removed_name, describe_syntax_version


def is_helper_module(name: str, file: str, directory: str) -> bool:
    package = name.partition(".")[0]
    return package != "autograder" and file.startswith(f"{directory}{os.sep}{package}")


def relabel_code(code: CodeType, label: str) -> CodeType:
    """Statements are compiled once for the class, but a cell's number differs from student to student."""
    constants = tuple(relabel_code(c, label) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=label, co_consts=constants)


class HelperImporter:
    """An import hook for the student's own modules in `directory`."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self.errors: dict[str, str] = {}  # why a helper module did not define a name, by that name

    @contextmanager
    def tolerate_errors(self, is_enabled: bool) -> Iterator[None]:
        """Install or remove this hook inside the context. A `try` statement may rely on an import that fails."""
        was_enabled = self in sys.meta_path
        self._set_installed(is_enabled)
        try:
            yield
        finally:
            self._set_installed(was_enabled)

    def _set_installed(self, is_installed: bool) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        if is_installed:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if (
            spec
            and isinstance(spec.loader, SourceFileLoader)
            and is_helper_module(name, spec.loader.path, self._directory)
        ):
            spec.loader = _TolerantLoader(name, spec.loader.path, self)
        return spec

    def run_file(self, path: str, variables: dict[str, Any]) -> dict[str, BaseException]:
        """Run the file at `path` past errors, and return the root cause for each name that it failed to bind."""
        causes: dict[str, BaseException] = {}
        for statement in split_statements(decode_module(path, Path(path).read_bytes())):
            try:
                if not statement.code:
                    raise SyntaxError(f"{Path(path).name}, {statement.syntax_error}")
                with self.tolerate_errors(not statement.is_try):
                    exec(relabel_code(statement.code, path), variables)
            except (Exception, SystemExit) as error:
                missing_name = (error.name or "") if isinstance(error, NameError) else ""
                description = self.errors.get(missing_name) or _describe_error(statement, Path(path).name, error)
                causes |= dict.fromkeys(statement.binds, causes.get(missing_name, error))
                self.errors |= dict.fromkeys(statement.binds, description)
        return causes


class _TolerantLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, importer: HelperImporter) -> None:
        super().__init__(name, path)
        self._importer = importer

    def exec_module(self, module: ModuleType) -> None:
        causes = self._importer.run_file(self.path, vars(module))

        def raise_cause(name: str) -> Any:
            raise causes.get(name) or AttributeError(f"module {self.name!r} has no attribute {name!r}")

        if causes:
            vars(module).setdefault("__getattr__", raise_cause)


def _describe_error(statement: Statement, file_name: str, error: BaseException) -> str:
    if statement.syntax_error:
        return f"{file_name} has a syntax error on {statement.syntax_error}\n{describe_syntax_version(statement.text)}"
    summary = f"{type(error).__name__}: {error}"
    advice = describe_removed_name(error)
    return f"line {statement.line} of {file_name} raised {f'{summary}. {advice}' if advice else summary}"
