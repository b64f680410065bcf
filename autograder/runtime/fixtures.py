"""Recreating a check's `tmp_path`, `monkeypatch` and `capsys` around one call of the student's code."""

import importlib
import io
import os
from collections.abc import Iterator, MutableMapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from autograder.rpc.failures import truncate_text
from autograder.rpc.fixtures import (
    ENVIRONMENT_SCOPE,
    STUDENT_SCOPE,
    read_directory,
    replace_directory,
    sync_directory,
)
from autograder.rpc.messages import Call, FixtureChanges, FixtureSnapshot, Returned
from autograder.rpc.value_codec import ValueCodec
from autograder.runtime.patching import restore_on_exit

MAX_CAPTURED_CHARACTERS = 1_000_000


class FixtureMirror:
    def __init__(self, snapshot: FixtureSnapshot) -> None:
        self._snapshot = snapshot
        remote = Path(snapshot.directory)
        self._directory = snapshot.directory and str(Path(os.environ.get("TMPDIR", remote.parent), remote.name))
        self._stdout, self._stderr = io.StringIO(), io.StringIO()

    def localize_call(self, call: Call) -> Call:
        return Call(call.target, self._localize_paths(call.arguments), call.keyword_names, call.repeat_count)

    @contextmanager
    def activate(self, student_scopes: list[dict[str, Any]], codec: ValueCodec) -> Iterator[None]:
        snapshot = self._snapshot
        with ExitStack() as stack:
            if self._directory:
                sync_directory(Path(self._directory), snapshot.files)
            if snapshot.working_directory:
                stack.enter_context(chdir(self._localize_paths(snapshot.working_directory)))
            if snapshot.captures_output:
                stack.enter_context(redirect_stdout(self._stdout))
                stack.enter_context(redirect_stderr(self._stderr))
            for patch in self._localize_paths(snapshot.patches):
                for scope in student_scopes if patch.scope == STUDENT_SCOPE else _find_scopes(patch.scope):
                    restore_on_exit(stack, scope, patch.name)
                    if patch.is_deleted:
                        scope.pop(patch.name, None)
                    else:
                        scope[patch.name] = codec.decode_value(patch.value)
            yield

    def add_changes(self, response: Returned) -> Returned:
        files = read_directory(Path(self._directory)) if self._directory else {}
        stdout, stderr = (truncate_text(s.getvalue(), MAX_CAPTURED_CHARACTERS) for s in (self._stdout, self._stderr))
        response.fixtures = FixtureChanges(files, stdout, stderr)
        translated: Returned = replace_directory(response, self._directory, self._snapshot.directory)
        return translated

    def _localize_paths(self, part: Any) -> Any:
        return replace_directory(part, self._snapshot.directory, self._directory)


def _find_scopes(name: str) -> list[MutableMapping[str, Any]]:
    try:
        return [os.environ if name == ENVIRONMENT_SCOPE else vars(importlib.import_module(name))]
    except ImportError:  # one of the checks' own modules
        return []
