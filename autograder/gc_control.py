"""Garbage collector control for imports, which create many long-lived objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def freeze_gc() -> Iterator[None]:
    """Disable collection in the block, then freeze all objects so that no collection copies their pages in a fork."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
