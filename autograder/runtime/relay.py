"""The two workers of a student's own tests: one runs the tests, and another holds the code that they test."""

import importlib
import sys
from collections.abc import Callable, Iterator, MutableMapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from autograder.rpc.codecs.references import ReceiverReference, SenderReference
from autograder.rpc.messages import CallTarget, FigureMode
from autograder.rpc.proxies import RemoteProxy


class RelayedModule(MutableMapping[str, Any]):
    """The globals of the module under test, and the `ProxyClient` of its objects. Each use is a call of `relay`."""

    def __init__(self, names: list[str], relay: Callable[..., tuple[Any, str]]) -> None:
        self._names, self._relay = names, relay
        self._proxies: dict[int, RemoteProxy] = {}

    def create_proxy(self, target: ReceiverReference, reference: SenderReference) -> RemoteProxy:
        proxy = self._proxies[target.object_id] = RemoteProxy(self, target, "object")
        vars(proxy)["_is_constructed_by_check"] = True
        return proxy

    def call(
        self,
        target: CallTarget,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat_count: int = 0,
        figure_mode: FigureMode = "",
    ) -> Any:
        assert isinstance(target, ReceiverReference)
        return self.apply_operation("call", self._proxies[target.object_id], list(args), kwargs)

    def apply_operation(self, name: str, *operands: object) -> Any:
        result, printed = self._relay(name, *operands)
        sys.stdout.write(printed)
        return result

    def get_attribute(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self.apply_operation("get_global", name)

    def get_unlogged_repr(self, proxy: RemoteProxy) -> str:
        return ""

    def __getitem__(self, name: str) -> Any:
        return self.get_attribute(name)

    def __setitem__(self, name: str, value: object) -> None:
        raise AttributeError(f"your tests cannot replace `{name}`, because they also run on other people's code")

    def __delitem__(self, name: str) -> None:
        self[name] = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _MemoryImporter(MetaPathFinder, Loader):
    """Keeps the solution off the disk, where a function that takes a path could be made to read it."""

    def __init__(self, sources: dict[str, bytes]) -> None:
        self._sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._sources else None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        exec(compile(self._sources[module.__name__], module.__file__, "exec"), vars(module))


def load_known_answer(sources: dict[str, bytes], module_names: list[str], index: int | None) -> dict[str, Any]:
    """Return a new copy of the solution's globals, with the known answer of that `index` in effect."""
    from autograder.checks.known import collect_known_answers  # which imports pytest and Hypothesis

    for name in sources:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, importer := _MemoryImporter(sources))
    try:
        variables = dict(vars(importlib.import_module("solution")))
        with collect_known_answers() as answers:
            for name in module_names:
                importlib.import_module(name)
    finally:
        sys.meta_path.remove(importer)
    if index is not None:
        known = answers[index]
        _rename_answer(known.answer, known.question)
        variables[known.question] = known.answer
    return variables


def _rename_answer(answer: Any, name: str) -> None:
    """A `repr` or the text of a TypeError would otherwise tell a mistake from the solution."""
    answer.__name__, answer.__qualname__, answer.__module__ = name, name, "solution"
    for attribute, member in vars(answer).items() if isinstance(answer, type) else ():
        if hasattr(member, "__code__"):
            member.__qualname__ = f"{name}.{attribute}"
