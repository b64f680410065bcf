"""What a handout's notebook imports. Workers import it too, so it loads nothing more outside a Jupyter kernel."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


def create_grader() -> Any:
    """Return the object that the notebook's check and export cells call."""
    if _is_in_kernel():
        from autograder.student.notebook import Notebook

        return Notebook()
    import otter  # inert while the notebook is being graded

    return otter.Notebook()


@contextmanager
def when_ready(timeout: float = 15) -> Iterator[None]:
    """Run a demonstration of the student's functions without ending Run All.

    If a function is a stub, raises, or computes for more than `timeout` seconds, print which one instead.
    """
    with ExitStack() as stack:
        if _is_in_kernel():  # grading has its own limits, and records errors itself
            from autograder.student.demonstration import guard_demonstration

            stack.enter_context(guard_demonstration(timeout))
        try:
            yield
        except BaseException as error:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # or the unfinished figure would be shown
            if not isinstance(error, NotImplementedError):
                raise
            print(f"Write `{traceback.extract_tb(error.__traceback__)[-1].name}` first, then run this cell again.")


def _is_in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
