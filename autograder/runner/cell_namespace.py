"""The globals of a notebook test that runs in the grader process.

A name that the test does not bind resolves to the grader's own import, helper function or built-in if the
instructor's notebook gives it that meaning, and otherwise to the student's value: a copy or a proxy.
"""

import builtins
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from autograder.client.rpc_client import RpcClient
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.failures import NotStarted, SubmissionFailure, UndefinedName
from autograder.rpc.proxies import ProxyAwareType, RemoteProxy, StudentModule
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.cell_guard import OperationGuard
from autograder.runtime.cell_tests import TEST_FILE_NAME
from autograder.submission.statements import Statement

KERNEL_NAMES = frozenset({"get_ipython", "In", "Out", "_", "__", "_i", "_ii", "_ih", "_oh"})
MISSING: Any = object()


@dataclass(frozen=True)
class NameBindings:
    """What the names mean at one question of the instructor's notebook."""

    trusted: dict[str, Statement]  # imports and helper functions, which the grader process runs itself
    answered_imports: frozenset[str]  # those of `trusted` that the student has to import as well
    solution_names: frozenset[str]  # all that the solution has bound
    student_modules: frozenset[str]  # beside the notebook, and used or written by the answers
    reference: object


class StudentGlobals:
    """The student's variables, each fetched once and again only after a call that may have changed it."""

    def __init__(self, client: RpcClient, function_globals: frozenset[str]) -> None:
        self.client, self.function_globals = client, function_globals
        self.undefined: dict[str, SubmissionFailure] = {}  # why, for each name that the current test lacked
        self.stub_names: list[str] = []  # of the variables that it read and that still held `...`
        self._values: dict[str, tuple[Any, bytes, int]] = {}  # with its encoding and the call count at the time

    def clear_cache(self) -> None:
        self._values.clear()

    def begin_test(self) -> None:
        self.undefined, self.stub_names = {}, []
        self.client.log.records.clear()
        self._values = {name: (value, encoding, -1) for name, (value, encoding, _) in self._values.items()}

    def get_value(self, name: str) -> Any:
        value, encoding, call_count = self._values.get(name, (MISSING, b"", 0))
        is_volatile = name in self.function_globals and not isinstance(value, RemoteProxy)
        if value is MISSING or (is_volatile and call_count != len(self.client.log.records)):
            value = self._fetch_value(name, value, encoding, is_volatile)
        if value is ...:
            self.stub_names.append(name)
        return value

    def _fetch_value(self, name: str, cached: Any, cached_encoding: bytes, is_volatile: bool) -> Any:
        records = self.client.log.records
        try:
            value = self.client.get_variable(name, returns_stub=True)
        except (UndefinedName, NotStarted) as failure:
            self.undefined[name] = failure
            return MISSING
        finally:
            response = records.pop().response
        encoding = to_canonical_bytes(response) if is_volatile else b""
        if cached is not MISSING and encoding == cached_encoding:
            value = cached  # which keeps the changes that the test has made to its copy
        self._values[name] = value, encoding, len(records)
        return value


class CellNamespace(dict[str, Any]):
    """Holds the test's own bindings. It is also the `FixtureSource` that shows them to the student's functions."""

    def __init__(self, student: StudentGlobals, guard: OperationGuard, bindings: NameBindings) -> None:
        super().__init__(__name__="__main__", __builtins__=_Builtins(self._resolve))
        self.student, self._guard, self._bindings = student, guard, bindings
        self._deleted_names: set[str] = set()
        self._imports: dict[Statement, dict[str, Any]] = {}
        self._test_builtins = vars(builtins) | PROXY_AWARE_BUILTINS | {"__import__": self._import_module}
        self["__builtins__"]["__import__"] = self._import_module
        self["__test_builtins__"] = self._test_builtins

    def move_to_question(self, bindings: NameBindings, rebound_names: frozenset[str]) -> None:
        """Forget the tests' bindings of `rebound_names`, which the notebook has bound again since."""
        self._bindings = bindings
        self._deleted_names -= rebound_names
        for name in rebound_names:
            super().pop(name, None)

    def inherit_bindings(self, previous: "CellNamespace") -> None:
        """Take over from the namespace of a worker that has ended, whose proxies are no longer valid."""
        for name, value in previous.items():
            if not name.startswith("__") and not isinstance(value, RemoteProxy):
                self[name] = value
        previous.student = self.student  # the functions among them keep `previous` as their globals

    def __missing__(self, name: str) -> Any:
        if (value := self._resolve_global(name)) is MISSING:
            raise KeyError(name)
        return value

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or (isinstance(name, str) and self._resolve_global(name) is not MISSING)

    def __setitem__(self, name: str, value: Any) -> None:
        self._deleted_names.discard(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        super().pop(name, None)
        self._deleted_names.add(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default

    def get_temp_directory(self) -> Path | None:
        return None

    def is_capturing_output(self) -> bool:
        return True

    def list_item_patches(self) -> Iterable[tuple[object, Any]]:
        return ()

    def list_attribute_patches(self) -> Iterator[tuple[object, str]]:
        """Only names that mean something in the notebook are shown, so a hidden `expected = 42` stays hidden."""
        module = StudentModule(self.student.client)
        for name in self.student.function_globals & (self.keys() | self._deleted_names):
            if name not in self._bindings.solution_names and not hasattr(builtins, name):
                continue
            if name in self._deleted_names:
                yield module, name
            elif not name.startswith("__") and _can_send(self[name]):
                vars(module)[name] = self[name]
                yield module, name

    def _resolve(self, name: str) -> Any:
        value = self.get(name, MISSING)
        return self._test_builtins[name] if value is MISSING else value

    def _resolve_global(self, name: str) -> Any:
        bindings = self._bindings
        if name in self._deleted_names or name.startswith("__"):
            return MISSING
        if name in bindings.trusted:
            is_missing = name in bindings.answered_imports and self.student.get_value(name) is MISSING
            return MISSING if is_missing else self._run_trusted(bindings.trusted[name], name)
        if name not in bindings.solution_names:
            if name in self._test_builtins:
                return MISSING
            if name in KERNEL_NAMES:
                raise self._guard.refuse(f"read IPython's `{name}`")
            if name == "reference":
                return bindings.reference
        return self.student.get_value(name)

    def _run_trusted(self, statement: Statement, name: str) -> Any:
        if statement not in self._imports and statement.code:
            scope: dict[str, Any] = {}
            exec(statement.code, self, scope)  # a helper function gets these globals
            self._imports[statement] = scope
        return self._imports[statement].get(name, MISSING)

    def _import_module(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        if name.partition(".")[0] in self._bindings.student_modules:
            raise self._guard.refuse(f"import the student's module `{name}`")
        return __import__(name, *args, **kwargs)


class _Builtins(dict[str, Any]):
    """A class body bypasses `__missing__` of its globals, so the lookup is repeated here."""

    def __init__(self, resolve: Callable[[str], Any]) -> None:
        super().__init__()
        self._resolve = resolve

    def __missing__(self, name: str) -> Any:
        return self._resolve(name)


def _has_attribute(value: object, name: str) -> bool:
    """A proxy itself has every special method, so its object is asked."""
    if not isinstance(value, RemoteProxy):
        return hasattr(value, name)
    try:
        return value._client.apply_operation("getattr", value, name) is not None or not name.startswith("__")
    except AttributeError:
        return False


def _is_callable(value: object) -> bool:
    return _has_attribute(value, "__call__")


def _is_instance(value: object, classes: Any) -> bool:
    if isinstance(value, RemoteProxy) and isinstance(classes, tuple):
        return any(_is_instance(value, member) for member in classes)
    protocol = getattr(classes, "__origin__", classes) if not isinstance(classes, RemoteProxy) else None
    if isinstance(value, RemoteProxy) and isinstance(protocol, type) and protocol.__module__ == "collections.abc":
        return all(_has_attribute(value, name) for name in getattr(protocol, "__abstractmethods__", ()))
    return isinstance(value, classes)


PROXY_AWARE_BUILTINS: dict[str, Any] = {
    "callable": _is_callable,
    "display": print,
    "hasattr": _has_attribute,
    "isinstance": _is_instance,
    "type": ProxyAwareType,
}


def _can_send(value: object) -> bool:
    """A library's function or class is not sent: the student's own import of it is already there."""
    if isinstance(value, RemoteProxy):
        return True
    if isinstance(value, FunctionType):
        return value.__code__.co_filename == TEST_FILE_NAME
    with suppress(TypeError):
        ValueCodec().encode_value(value)
        return True
    return False
