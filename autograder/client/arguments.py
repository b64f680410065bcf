"""Applying a call's changes to a check's own arguments, reversibly."""

import copy
from typing import Any

import numpy as np

from autograder.rpc.aliasing import update_in_place


class ArgumentUpdater:
    """An argument may be one of the check's constants, which the next student must receive unchanged."""

    def __init__(self) -> None:
        self._originals: dict[int, tuple[Any, Any]] = {}  # the argument and its shallow copy, by `id`

    def update(self, target: Any, source: Any) -> None:
        needs_copy = type(target) is not np.random.Generator and id(target) not in self._originals
        original = copy.copy(target) if needs_copy else None
        update_in_place(target, source)
        if needs_copy:
            self._originals[id(target)] = target, original

    def restore_originals(self) -> None:
        while self._originals:
            _, (target, original) = self._originals.popitem()
            update_in_place(target, original)
