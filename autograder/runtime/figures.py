"""A Matplotlib backend that draws with Agg and, as Jupyter's does, closes the open figures on `plt.show()`.

Importing this module does not import Matplotlib.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

FIGURE_BACKEND = f"module://{__name__}"
PLOTTING_PACKAGES = ("matplotlib.", "mpl_toolkits.", "seaborn.", "pandas.plotting.")


def close_figures() -> None:
    """Close pyplot's figures, so that the next drawing starts on a new one. They can still be inspected."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        pyplot.close("all")


def is_drawing(frame: FrameType | None) -> bool:
    """Return whether `frame` or one of its callers belongs to a plotting library."""
    while frame and "matplotlib" in sys.modules:
        if str(frame.f_globals.get("__name__")).startswith(PLOTTING_PACKAGES):
            return True
        frame = frame.f_back
    return False


def show(*args: object, **kwargs: object) -> None:
    """The backend's `plt.show`."""
    close_figures()


def __getattr__(name: str) -> Any:
    if name != "FigureCanvas":
        raise AttributeError(name)
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    globals()[name] = FigureCanvasAgg  # pyplot copies this module's dictionary
    return FigureCanvasAgg


@contextmanager
def use_figure_backend() -> Iterator[None]:
    """Draw with this backend inside the context, and keep the caller's own figures and backend for after it."""
    environment_backend = os.environ.get("MPLBACKEND")
    is_loaded = "matplotlib" in sys.modules
    previous_backend = sys.modules["matplotlib"].get_backend(auto_select=False) if is_loaded else environment_backend
    caller_figures = _get_open_figures().copy()
    _get_open_figures().clear()
    _set_backend(FIGURE_BACKEND, FIGURE_BACKEND)
    try:
        yield
    finally:
        close_figures()
        _set_backend(previous_backend, environment_backend)
        _get_open_figures().update(caller_figures)


def _get_open_figures() -> Any:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return helpers.Gcf.figs if helpers else {}


def _set_backend(backend: str | None, environment_backend: str | None) -> None:
    """A `backend` of None is Matplotlib's automatic choice."""
    if environment_backend is None:
        os.environ.pop("MPLBACKEND", None)
    else:
        os.environ["MPLBACKEND"] = environment_backend
    matplotlib = sys.modules.get("matplotlib")
    if matplotlib and backend is None:
        matplotlib.use(matplotlib.rcsetup._auto_backend_sentinel)
    elif matplotlib:
        # Not `matplotlib.use`: Jupyter's backend displays figures only if `rcParams` names it when it is imported.
        matplotlib.rcParams["backend"] = backend
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.switch_backend(backend)
