"""Sending a check's `tmp_path`, `monkeypatch`, `capsys` and random state with each call, and applying the changes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any, Protocol

from autograder.rpc.failures import UnsupportedValue
from autograder.rpc.fixtures import ENVIRONMENT_SCOPE, STUDENT_SCOPE, read_directory, sync_directory
from autograder.rpc.messages import FixtureChanges, FixtureSnapshot, GlobalRandomState, Patch
from autograder.rpc.proxies import RemoteProxy, StudentModule
from autograder.rpc.random_state import capture_random_state, observe_seeding
from autograder.rpc.value_codec import ValueCodec


class FixtureSource(Protocol):
    """The fixtures of a running check, as far as they are set up."""

    def get_temp_directory(self) -> Path | None: ...

    def is_capturing_output(self) -> bool: ...

    def list_attribute_patches(self) -> Iterable[tuple[object, str]]: ...

    def list_item_patches(self) -> Iterable[tuple[object, Any]]: ...


class RandomStateSynchronizer:
    """Once a check has seeded a global generator, the student's code draws from that stream, as in one process."""

    def __init__(self) -> None:
        self.is_seeded = False
        self._seed_statements: list[str] = []

    def observe_check(self) -> AbstractContextManager[None]:
        return observe_seeding(self._record_seed)

    def take_snapshot(self) -> GlobalRandomState | None:
        statements, self._seed_statements = self._seed_statements, []
        self.is_seeded |= bool(statements)
        return GlobalRandomState(capture_random_state(), statements) if self.is_seeded else None

    def discard_student_seeds(self) -> None:
        """In a local session, the student's own calls of `seed` are observed too."""
        self._seed_statements.clear()

    def _record_seed(self, statement: str) -> None:
        self._seed_statements = [*self._seed_statements[-1:], statement]


class FixtureSynchronizer:
    def __init__(self) -> None:
        self._source: FixtureSource | None = None

    @contextmanager
    def use_source(self, source: FixtureSource | None) -> Iterator[None]:
        self._source = source
        try:
            yield
        finally:
            self._source = None

    def take_snapshot(self, codec: ValueCodec) -> FixtureSnapshot | None:
        if self._source is None:
            return None
        directory = self._source.get_temp_directory()
        return FixtureSnapshot(
            directory=str(directory or ""),
            files=read_directory(directory) if directory else {},
            working_directory=str(Path.cwd()) if self.contains_path(Path.cwd()) else "",
            patches=[*_encode_patches(self._source, codec)],
            captures_output=self._source.is_capturing_output(),
        )

    def apply_changes(self, changes: FixtureChanges) -> None:
        if self._source is None:
            return
        if directory := self._source.get_temp_directory():
            sync_directory(directory, changes.files)
        if self._source.is_capturing_output():
            sys.stdout.write(changes.stdout)
            sys.stderr.write(changes.stderr)

    def contains_path(self, path: PurePath) -> bool:
        directory = self._source.get_temp_directory() if self._source else None
        return directory is not None and path.is_relative_to(directory) and ".." not in path.parts


def _encode_patches(source: FixtureSource, codec: ValueCodec) -> Iterator[Patch]:
    for target, name in source.list_attribute_patches():
        if isinstance(target, ModuleType | StudentModule):
            scope = STUDENT_SCOPE if isinstance(target, StudentModule) else target.__name__
            yield Patch(scope, name, codec.encode_value(vars(target).get(name)), is_deleted=name not in vars(target))
        elif not isinstance(target, RemoteProxy):
            raise UnsupportedValue(f"a patch of {target!r} cannot reach a student's code. Patch a name in a module.")
    for target, name in source.list_item_patches():
        if target is os.environ:
            value = codec.encode_value(os.environ.get(name))
            yield Patch(ENVIRONMENT_SCOPE, name, value, is_deleted=name not in os.environ)
