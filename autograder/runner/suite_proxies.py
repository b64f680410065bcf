"""Running a suite in the grader process, against proxies, and detecting the tests that this would change."""

import builtins
import inspect
import os
import pkgutil
import random
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, override
from unittest import mock

import pytest

from autograder.client.rpc_client import RpcClient
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.results import SourceLocation
from autograder.rpc.exceptions import get_remote_error
from autograder.rpc.failures import BannedCall, NotStarted, UndefinedName
from autograder.rpc.messages import CallTarget, FigureMode
from autograder.rpc.proxies import ProxyAwareType
from autograder.rpc.suite_outcomes import SuiteOutcome
from autograder.runner.timeout import compute_check_timeout, limit_check
from autograder.runtime.suite_run import SuiteRun, create_module_view

# A test's patch of one of these is repeated in the student's process. None gives a callback any power over the grader.
MIRRORED_ATTRIBUTES = (
    (builtins, "input"),
    (builtins, "print"),
    (sys, "argv"),
    (sys, "stdin"),
    *((random, name) for name in random.__all__ if name.islower() and name not in ("seed", "getstate", "setstate")),
)
# On a proxy, these would describe the proxy.
INTROSPECTION_NAMES = frozenset(
    {"callable", "dir", "vars", "inspect", "dis", "tracemalloc", "weakref", "gc", "abc", "GeneratorType", "Generator"}
    | {"Iterable", "Iterator", "Hashable", "Sized", "Callable", "threading", "Thread", "ThreadPoolExecutor"}
    | {"__doc__", "__dict__", "__module__", "__class__", "perf_counter", "process_time", "timeit"}
)
MAX_WATCHED_CONTAINERS = 200


class SuiteClient(RpcClient):
    """Raises what the student's code raised, with no interpretation, since a test may expect any exception."""

    @override
    def call(
        self,
        target: CallTarget,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat_count: int = 0,
        figure_mode: FigureMode = "",
    ) -> Any:
        self.log.records.clear()
        return super().call(target, args, kwargs, repeat_count, figure_mode)

    @override
    def _translate_exception(self, error: Exception) -> BaseException:
        return SystemExit(*error.args) if type(error).__name__ == "SystemExit" else error


class _RemoteGlobals(MutableMapping[str, Any]):
    def __init__(self, client: RpcClient) -> None:
        self._client = client

    def __getitem__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries probe every module for these
            raise KeyError(name)
        try:
            return self._client.get_variable(name, returns_stub=True)
        except (UndefinedName, NotStarted):
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: object) -> None:
        self._client.apply_operation("set_global", name, value)

    def __delitem__(self, name: str) -> None:
        self._client.apply_operation("delete_global", name)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._client.apply_operation("list_globals"))

    def __len__(self) -> int:
        return len(list(iter(self)))


class ProxyRun(SuiteRun):
    """Also the `FixtureSource` of the running test."""

    client_class: type[SuiteClient] = SuiteClient

    def __init__(
        self,
        session: Session,
        substitutes: Substitutes | None,
        selected_ids: Collection[str],
        report: Callable[[SuiteOutcome], object],
    ) -> None:
        self.client = self.client_class(session, "", substitutes)
        self.module = create_module_view(session.assignment.name, _RemoteGlobals(self.client))
        super().__init__(self.module, selected_ids, report, _locate_remote_exception)
        self.banned_call: BannedCall | None = None
        self._timeout_seconds = compute_check_timeout(session.assignment.settings.limits.question_seconds, 0)
        self._temp_directory: Path | None = None
        self._originals: list[tuple[ModuleType, str, object]] = []
        self._original_environment: dict[str, str] = {}

    def get_temp_directory(self) -> Path | None:
        return self._temp_directory

    def is_capturing_output(self) -> bool:
        return True

    def list_attribute_patches(self) -> Iterable[tuple[object, str]]:
        return [(module, name) for module, name, original in self._originals if vars(module)[name] is not original]

    def list_item_patches(self) -> Iterable[tuple[object, Any]]:
        changes = self._original_environment.items() ^ os.environ.items()
        return [(os.environ, name) for name in sorted({name for name, _ in changes} - {"PYTEST_CURRENT_TEST"})]

    @override
    def record_failure(self, error: BaseException) -> None:
        if isinstance(error, BannedCall):
            self.banned_call = error
        super().record_failure(error)

    def pytest_itemcollected(self, item: pytest.Function) -> None:
        vars(item.module).setdefault("type", ProxyAwareType)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        self._originals = [(module, name, vars(module)[name]) for module, name in MIRRORED_ATTRIBUTES]
        self._original_environment = dict(os.environ)
        with self.client.use_fixtures(self):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Generator[None, Any, object]:
        value = yield
        if request.fixturename == "tmp_path":
            self._temp_directory = value
            request.addfinalizer(lambda: setattr(self, "_temp_directory", None))
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Generator[None, object, object]:
        with limit_check(self._timeout_seconds):
            return (yield)


def _locate_remote_exception(error: BaseException) -> SourceLocation | None:
    remote_error = get_remote_error(error)
    return remote_error.location if remote_error else None


class _WatchingClient(SuiteClient):
    """Notices when a test changes a container that the student's code also holds, which a copy would not follow."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.snapshots: dict[int, tuple[Any, list[object]]] = {}  # a container and its items, by `id`
        self.note_limitation: Callable[[str], None] = lambda reason: None

    @override
    def get_variable(self, name: str, *, returns_stub: bool = False) -> Any:
        value = super().get_variable(name, returns_stub=returns_stub)
        self._watch_containers(value)
        return value

    @override
    def call(
        self,
        target: CallTarget,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat_count: int = 0,
        figure_mode: FigureMode = "",
    ) -> Any:
        if any([*map(id, _list_items(each))] != [*map(id, items)] for each, items in self.snapshots.values()):
            self.note_limitation("changes a container that it shares with the student's code")
            self.snapshots.clear()
        if isinstance(sys.stdout, mock.NonCallableMock):
            self.note_limitation("replaces sys.stdout by a mock")
        try:
            self._watch_containers(result := super().call(target, args, kwargs, repeat_count, figure_mode))
        finally:
            self._watch_containers([*args, *kwargs.values()])
        return result

    def _watch_containers(self, value: object) -> None:
        pending = [value]
        for _ in range(MAX_WATCHED_CONTAINERS):
            if pending and type(container := pending.pop()) in (list, tuple, dict, set):
                self.snapshots[id(container)] = container, (items := _list_items(container))
                pending += [item for item in items if type(item) in (list, tuple, dict, set)]
        while len(self.snapshots) > MAX_WATCHED_CONTAINERS:
            del self.snapshots[next(iter(self.snapshots))]


def _list_items(container: Any) -> list[object]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


class ProbeRun(ProxyRun):
    """A run on the solution that records in `limitations` why a test that passes might still get a wrong verdict."""

    client_class = _WatchingClient
    client: _WatchingClient

    def __init__(self, *args: Any, limitations: dict[str, str]) -> None:
        super().__init__(*args)
        self._limitations = limitations
        self.client.note_limitation = self._note_limitation

    @pytest.hookimpl(wrapper=True, specname="pytest_runtestloop")
    def pytest_observe_patches(self) -> Generator[None, object, object]:
        with _observe_patches(self._check_patch):
            return (yield)

    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        code = getattr(inspect.unwrap(item.function), "__code__", None)
        if names := INTROSPECTION_NAMES.intersection(code.co_names if code else ()):
            self._note_limitation(f"uses `{min(names)}`")

    def _check_patch(self, target: object, name: str) -> None:
        is_students = target is self.module and (name in ("input", "print") or not hasattr(builtins, name))
        is_mirrored = any(target is module and name == each for module, each in MIRRORED_ATTRIBUTES)
        if not (is_students or is_mirrored or (target is sys and name in ("stdout", "stderr"))):
            self._note_limitation(f"patches `{name}`")

    def _note_limitation(self, reason: str) -> None:
        self._limitations.setdefault(self.outcome.id, reason)


@contextmanager
def _observe_patches(observe: Callable[[object, str], None]) -> Iterator[None]:
    """Pass the target and the attribute of each `mock.patch` and `monkeypatch.setattr` to `observe`."""
    patcher_class: Any = type(mock.patch("os.sep"))
    enter, set_attribute = patcher_class.__enter__, pytest.MonkeyPatch.setattr

    def enter_and_observe(patcher: Any) -> object:
        observe(patcher.getter(), patcher.attribute)
        return enter(patcher)

    def set_and_observe(monkeypatch: Any, target: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(target, str):
            owner, _, name = target.rpartition(".")
            observe(pkgutil.resolve_name(owner), name)
        else:
            observe(target, args[0] if args else kwargs["name"])
        set_attribute(monkeypatch, target, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patcher_class, "__enter__", enter_and_observe)
        patch.setattr(pytest.MonkeyPatch, "setattr", set_and_observe)
        yield
