"""Replaces otter while a program loads. Its checks and export are for the student, and it takes seconds to import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Notebook:
    """The methods of `otter.Notebook` that handouts call. Each does nothing and returns None."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def check(self, *args: object, **kwargs: object) -> None:
        pass

    check_all = export = to_pdf = run_plugin = add_plugin_files = check


@contextmanager
def replace_otter() -> Iterator[None]:
    real_otter = sys.modules.get("otter")
    sys.modules["otter"] = sys.modules[__name__]
    try:
        yield
    finally:
        if real_otter:
            sys.modules["otter"] = real_otter
        else:
            sys.modules.pop("otter", None)
