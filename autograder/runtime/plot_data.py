"""Reading what is drawn on Matplotlib axes as plain data, in one form however it was drawn.

Importing this module does not import Matplotlib.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Numbers = NDArray[np.float64]


class Series(NamedTuple):
    """A line, or the points of a scatter plot."""

    x: Numbers
    y: Numbers
    label: str


class Bars(NamedTuple):
    positions: Numbers  # of the centers
    heights: Numbers  # the lengths, for horizontal bars too
    bottoms: Numbers
    is_horizontal: bool
    label: str


class Histogram(NamedTuple):
    edges: Numbers
    heights: Numbers
    label: str


class ErrorBars(NamedTuple):
    positions: Numbers  # x for vertical bars, y for horizontal ones
    lower: Numbers
    upper: Numbers
    is_horizontal: bool
    label: str


class Band(NamedTuple):
    x: Numbers
    lower: Numbers
    upper: Numbers
    label: str


class Plot(NamedTuple):
    """The contents of one set of axes."""

    title: str
    x_label: str
    y_label: str
    x_scale: str
    y_scale: str
    x_limits: tuple[float, float]
    y_limits: tuple[float, float]
    x_categories: list[str]  # the tick labels, if they are text
    y_categories: list[str]
    legend: list[str]
    lines: list[Series]
    scatters: list[Series]
    horizontal_lines: list[float]  # from `axhline`
    vertical_lines: list[float]
    bars: list[Bars]  # adjacent bars are a histogram instead
    histograms: list[Histogram]
    error_bars: list[ErrorBars]
    bands: list[Band]
    images: list[Numbers]


def read_plots(figure: Any) -> list[Plot]:
    """Return the figure's axes that hold data, without color bars."""
    return [_read_axes(axes) for axes in figure.get_axes() if axes.has_data() and not hasattr(axes, "_colorbar")]


def _read_axes(axes: Any) -> Plot:
    from matplotlib.collections import PathCollection, PolyCollection, QuadMesh
    from matplotlib.container import BarContainer, ErrorbarContainer

    error_containers = [each for each in axes.containers if isinstance(each, ErrorbarContainer)]
    caps = {cap for container in error_containers for cap in container.lines[1]}
    artists = [line for line in axes.lines if line not in caps and len(line.get_xydata()) and line.get_visible()]
    data_lines = [line for line in artists if line.get_transform() == axes.transData]
    markers = [line for line in data_lines if line.get_linestyle() == "None"]
    points = [each for each in axes.collections if isinstance(each, PathCollection) and np.size(each.get_offsets())]
    meshes = [each for each in axes.collections if isinstance(each, QuadMesh)]
    rectangles = [_read_bars(each) for each in axes.containers if isinstance(each, BarContainer) and len(each)]
    legend = axes.get_legend() or next(iter(axes.figure.legends), None)
    return Plot(
        title=" ".join(filter(None, map(axes.get_title, ("left", "center", "right")))) or axes.figure.get_suptitle(),
        x_label=axes.get_xlabel() or axes.figure.get_supxlabel(),
        y_label=axes.get_ylabel() or axes.figure.get_supylabel(),
        x_scale=axes.get_xscale(),
        y_scale=axes.get_yscale(),
        x_limits=_read_limits(axes.get_xlim()),
        y_limits=_read_limits(axes.get_ylim()),
        x_categories=_read_categories(axes.xaxis),
        y_categories=_read_categories(axes.yaxis),
        legend=[text.get_text() for text in legend.get_texts()] if legend else [],
        lines=[_read_series(line.get_xydata(), line) for line in data_lines if line not in markers],
        scatters=[
            *(_read_series(line.get_xydata(), line) for line in markers),
            *(_read_series(each.get_offsets(), each) for each in points),
        ],
        horizontal_lines=[
            float(a.get_xydata()[0, 1]) for a in artists if a.get_transform() == axes.get_yaxis_transform()
        ],
        vertical_lines=[
            float(a.get_xydata()[0, 0]) for a in artists if a.get_transform() == axes.get_xaxis_transform()
        ],
        bars=[each for each in rectangles if isinstance(each, Bars)],
        histograms=[*(each for each in rectangles if isinstance(each, Histogram)), *_read_step_histograms(axes)],
        error_bars=[bars for container in error_containers for bars in _read_error_bars(container)],
        bands=[_read_band(each) for each in axes.collections if isinstance(each, PolyCollection) and each.get_paths()],
        images=[_to_numbers(each.get_array()) for each in [*axes.images, *meshes]],
    )


def _to_numbers(values: Any) -> Numbers:
    numbers: Numbers = np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)
    return numbers


def _read_label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label


def _read_limits(limits: tuple[float, float]) -> tuple[float, float]:
    return float(limits[0]), float(limits[1])


def _read_categories(axis: Any) -> list[str]:
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.ticker import FixedFormatter, FuncFormatter

    formatter = axis.get_major_formatter()
    if not isinstance(formatter, StrCategoryFormatter | FixedFormatter | FuncFormatter):
        return []
    return [*map(str, formatter.format_ticks(axis.get_majorticklocs()))]


def _read_series(points: Any, artist: Any) -> Series:
    x, y = _to_numbers(points).T.copy()
    return Series(x, y, _read_label(artist))


def _read_bars(container: Any) -> Bars | Histogram:
    is_horizontal = container.orientation == "horizontal"
    x, y, width, height = _to_numbers(
        [[b.get_x(), b.get_y(), b.get_width(), b.get_height()] for b in container]
    ).T.copy()
    starts, bottoms, thicknesses, heights = (y, x, height, width) if is_horizontal else (x, y, width, height)
    label, ends = _read_label(container) or _read_label(container[0]), starts + thicknesses
    if len(starts) > 1 and np.allclose(starts[1:], ends[:-1], rtol=0, atol=1e-6 * np.abs(thicknesses).min()):
        return Histogram(np.append(starts, ends[-1]), heights, label)
    return Bars(starts + thicknesses / 2, heights, bottoms, is_horizontal, label)


def _read_step_histograms(axes: Any) -> Iterator[Histogram]:
    """`stairs` draws a StepPatch, and `hist(histtype="step")` a polygon that rises from and returns to its base."""
    from matplotlib.patches import Polygon, StepPatch

    for patch in axes.patches:
        if isinstance(patch, StepPatch):
            heights, edges, _ = patch.get_data()
            yield Histogram(_to_numbers(edges), _to_numbers(heights), _read_label(patch))
        elif type(patch) is Polygon:
            vertices = _to_numbers(patch.get_xy())
            outline = vertices[: int(vertices[:, 0].argmax()) + 2]
            x, y = outline.T
            is_staircase = len(x) % 2 == 0 and (x[0::2] == x[1::2]).all() and (y[1:-1:2] == y[2::2]).all()
            if is_staircase and len(x) > 4:
                yield Histogram(x[0::2].copy(), y[1:-1:2].copy(), _read_label(patch))


def _read_error_bars(container: Any) -> Iterator[ErrorBars]:
    directions = [True, False] if container.has_xerr and container.has_yerr else [container.has_xerr]
    for collection, is_horizontal in zip(container.lines[2], directions, strict=False):
        segments = _to_numbers([segment for segment in collection.get_segments() if len(segment) == 2]).reshape(
            -1, 2, 2
        )
        along, across = (0, 1) if is_horizontal else (1, 0)
        lower, upper = np.sort(segments[:, :, along]).T.copy()
        yield ErrorBars(segments[:, 0, across].copy(), lower, upper, bool(is_horizontal), _read_label(container))


def _read_band(collection: Any) -> Band:
    vertices = _to_numbers(np.concatenate([path.vertices for path in collection.get_paths()]))
    x, indices = np.unique(vertices[:, 0], return_inverse=True)
    lower, upper = np.full(len(x), np.inf), np.full(len(x), -np.inf)
    np.minimum.at(lower, indices, vertices[:, 1])
    np.maximum.at(upper, indices, vertices[:, 1])
    return Band(x, lower, upper, _read_label(collection))
