"""The `reference` fixture: the solution, with each result of a pure function computed once for the class."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.checks.scripts import Script
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.copying import copy_value
from autograder.rpc.script_results import ScriptResult
from autograder.rpc.value_codec import ValueCodec
from autograder.runtime.scripts import run_script

MAX_CACHED_RESULTS = 20_000


class Reference:
    def __init__(self, namespace: dict[str, Any], pure_names: Iterable[str]) -> None:
        self._results: dict[bytes, Any] = {}
        self._encode_value = ValueCodec().encode_value
        members = {name: value for name, value in namespace.items() if not name.startswith("__")}
        self.uncached = SimpleNamespace(**members)
        self.cached = SimpleNamespace(**members | {name: self._memoize(name, members[name]) for name in pure_names})

    def _memoize(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                key = self._compute_key(name, args, kwargs)
            except TypeError:  # an argument is not plain data
                return function(*args, **kwargs)
            if key in self._results:
                return copy_value(self._results[key])
            result = function(*args, **kwargs)
            # Drawing from an `rng` argument changes the key, and a cached result would not draw.
            if len(self._results) < MAX_CACHED_RESULTS and key == self._compute_key(name, args, kwargs):
                with suppress(TypeError):
                    self._encode_value(result)
                    self._results[key] = copy_value(result)
            return result

        # For a check that needs something other than the result, such as what the function draws.
        vars(call)["apply_cached"] = lambda decorator: self._memoize(
            f"{name} {decorator.__name__}", decorator(function)
        )
        return call

    def _compute_key(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        return to_canonical_bytes([name, self._encode_value(args), self._encode_value(kwargs) if kwargs else None])


def create_reference_scripts(assignment: Assignment) -> dict[str, Script]:
    """Return the solution's scripts, which run in this process, once for each input."""
    if not assignment.settings.scripts:
        return {}
    program_files = assignment.read_data_files() | assignment.read_answer_files()

    @lru_cache(maxsize=MAX_CACHED_RESULTS)
    def run_once(name: str, stdin: str, args: tuple[str, ...], files: tuple[tuple[str, bytes], ...]) -> ScriptResult:
        return run_script(f"{name}.py", stdin, list(args), dict(files), program_files)

    def execute(name: str, stdin: str, args: list[str], files: dict[str, bytes]) -> ScriptResult:
        return run_once(name, stdin, tuple(args), tuple(files.items()))

    return {name: Script(partial(execute, name)) for name in assignment.settings.scripts}
