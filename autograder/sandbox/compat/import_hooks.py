"""Patches modules when they are first imported, so that a worker that never uses them pays nothing."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import override

type ModulePatch = Callable[[ModuleType], None]


def patch_on_import(patches: list[tuple[str, ModulePatch]]) -> None:
    """Apply each patch to the named module, now if it is loaded, and otherwise right after it loads."""
    pending: dict[str, list[ModulePatch]] = {}
    for name, patch in patches:
        if name in sys.modules:
            patch(sys.modules[name])
        else:
            pending.setdefault(name, []).append(patch)
    sys.meta_path.insert(0, _PatchingFinder(pending))


class _PatchingFinder:
    def __init__(self, patches: dict[str, list[ModulePatch]]) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._patches:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _PatchingLoader(name, spec.origin, self._patches[name])
        return spec


class _PatchingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, patches: list[ModulePatch]) -> None:
        super().__init__(name, path)
        self._patches = patches

    @override
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        for patch in self._patches:
            patch(module)
