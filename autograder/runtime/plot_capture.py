"""Turning a function that draws into one that returns what it drew."""

import io
from collections.abc import Callable
from typing import Any

from autograder.rpc.messages import FigureMode
from autograder.runtime.plot_data import read_plots

IMAGE_WIDTH_PIXELS = 640


def capture_figures(function: Callable[..., Any], mode: FigureMode) -> Callable[..., Any]:
    """The wrapper returns a list of `Plot`s, or in the mode "image" the last figure as a PNG (None without one)."""

    def call(*args: Any, **kwargs: Any) -> Any:
        figures = _collect_figures(function, args, kwargs)
        if mode == "data":
            return [plot for figure in figures for plot in read_plots(figure)]
        return next((_render_png(figure) for figure in reversed(figures) if read_plots(figure)), None)

    return call


def _collect_figures(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Return the figures that the call creates, even if it shows or closes them, else the one that it returns."""
    from matplotlib.figure import Figure

    figures: list[Any] = []
    initialize = Figure.__init__

    def initialize_and_record(figure: Figure, *args: Any, **kwargs: Any) -> None:
        initialize(figure, *args, **kwargs)
        figures.append(figure)

    Figure.__init__ = initialize_and_record  # type: ignore[method-assign, assignment]
    try:
        result = function(*args, **kwargs)
    finally:
        Figure.__init__ = initialize  # type: ignore[method-assign]
    returned_figure = getattr(result, "figure", None)
    return figures or ([returned_figure] if isinstance(returned_figure, Figure) else [])


def _render_png(figure: Any) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=IMAGE_WIDTH_PIXELS / max(figure.get_size_inches()))
    return image.getvalue()
