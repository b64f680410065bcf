"""Checking what a student's code draws."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from autograder.checks.declarations import declare_reference_check
from autograder.checks.mismatch import PlotMismatch
from autograder.rpc.copying import copy_value
from autograder.rpc.formatting import brief
from autograder.rpc.messages import Operation
from autograder.rpc.proxies import RemoteProxy
from autograder.runtime.figures import use_figure_backend
from autograder.runtime.plot_capture import capture_figures
from autograder.runtime.plot_data import Plot

__all__ = ["Plot", "assert_same_plots", "capture_plot", "capture_plots", "plots_like_reference"]

ELEMENT_NAMES = {
    "lines": "line",
    "scatters": "scatter plot",
    "horizontal_lines": "horizontal line",
    "vertical_lines": "vertical line",
    "bars": "bar chart",
    "histograms": "histogram",
    "error_bars": "set of error bars",
    "bands": "filled band",
    "images": "image",
}
TEXT_NAMES = {"title": "title", "x_label": "x-axis label", "y_label": "y-axis label", "legend": "legend"}
EXACT_NAMES = {"x_scale": "x-axis scale", "y_scale": "y-axis scale"}
CATEGORY_NAMES = {"x_categories": "categories on the x-axis", "y_categories": "categories on the y-axis"}


def capture_plots(source: Any, *args: Any, **kwargs: Any) -> list[Plot]:
    """Return a `Plot` for each set of axes that a function draws, or that a figure has."""
    if not isinstance(source, RemoteProxy):
        if not callable(source):
            return _draw_locally(lambda: source)()
        apply_cached = getattr(source, "apply_cached", None)  # a function of `reference`
        return apply_cached(_draw_locally)(*args, **kwargs) if apply_cached else _draw_locally(source)(*args, **kwargs)
    if source._description.endswith(" object") and source._description != "function object":
        return list(source._client.call(Operation("getattr"), (source, "figure"), {}, figure_mode="data"))
    return list(source._client.call(source._target, args, kwargs, figure_mode="data"))


def capture_plot(source: Any, *args: Any, **kwargs: Any) -> Plot:
    """Like `capture_plots`, where there must be exactly one."""
    plots = capture_plots(source, *args, **kwargs)
    if len(plots) != 1:
        raise PlotMismatch(_count_items(len(plots), "plot"), "1 plot")
    return plots[0]


def assert_same_plots(
    actual: Plot | list[Plot], expected: Plot | list[Plot], *, rtol: float = 1e-6, exact_text: bool = False
) -> None:
    """Assert the same data and scales, in any drawing order, and a title, labels and legend where `expected` has them.

    Colors, markers and axis limits are free. So is the wording, unless `exact_text` is true.
    """
    actual_plots, expected_plots = (each if isinstance(each, list) else [each] for each in (actual, expected))
    if len(actual_plots) != len(expected_plots):
        raise PlotMismatch(_count_items(len(actual_plots), "plot"), _count_items(len(expected_plots), "plot"))
    for number, (actual_plot, expected_plot) in enumerate(zip(actual_plots, expected_plots, strict=True), start=1):
        suffix = f" in plot {number}" if len(expected_plots) > 1 else ""
        for actual_text, expected_text in _find_differences(actual_plot, expected_plot, rtol, exact_text):
            raise PlotMismatch(actual_text + suffix, expected_text)


def plots_like_reference(
    name: str,
    *arguments: Any,
    points: float,
    examples: Iterable[tuple[Any, ...]] = (),
    title: str = "The figure must show what the solution's does.",
    exact_text: bool = False,
) -> Callable[..., None]:
    """Return a hidden check like `agrees_with_reference`, which compares figures with `assert_same_plots`."""

    def check(student: Any, reference: Any, drawn: tuple[Any, ...]) -> None:
        expected = capture_plots(getattr(reference, name), *copy_value(drawn))
        assert expected, "has a solution that draws nothing, so any answer would pass."
        assert_same_plots(capture_plots(getattr(student, name), *copy_value(drawn)), expected, exact_text=exact_text)

    return declare_reference_check(check, name, arguments, points, examples, title)


def _draw_locally(function: Callable[..., Any]) -> Callable[..., list[Plot]]:
    def draw(*args: Any, **kwargs: Any) -> list[Plot]:
        with use_figure_backend():
            return list(capture_figures(function, "data")(*args, **kwargs))

    return draw


def _find_differences(actual: Plot, expected: Plot, rtol: float, exact_text: bool) -> Iterator[tuple[str, str]]:
    """Yield what was drawn and what was expected, the data first."""
    if _summarize_elements(actual) != _summarize_elements(expected):
        yield _summarize_elements(actual), _summarize_elements(expected)
    for field, noun in ELEMENT_NAMES.items():
        yield from _compare_elements(getattr(actual, field), getattr(expected, field), noun, rtol)
    for field, noun in (EXACT_NAMES | CATEGORY_NAMES | TEXT_NAMES).items():
        actual_text, expected_text = getattr(actual, field), getattr(expected, field)
        if expected_text and not actual_text:
            yield f"no {noun}", f"the {noun} {brief(expected_text)}" if exact_text or field not in TEXT_NAMES else "one"
        elif expected_text and actual_text != expected_text and (exact_text or field not in TEXT_NAMES):
            yield f"the {noun} {brief(actual_text)}", brief(expected_text)


def _summarize_elements(plot: Plot) -> str:
    counts = (
        _count_items(len(getattr(plot, field)), noun) for field, noun in ELEMENT_NAMES.items() if getattr(plot, field)
    )
    return " and ".join(counts) or "nothing"


def _count_items(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count or 'no'} {noun.replace('set of', 'sets of') if noun.startswith('set of') else noun + 's'}"


def _compare_elements(
    actual: Sequence[Any], expected: Sequence[Any], noun: str, rtol: float
) -> Iterator[tuple[str, str]]:
    """Pair equal elements in any order, and describe how the first of the rest differs."""
    actual_fields, expected_fields = ([_list_fields(e, noun) for e in elements] for elements in (actual, expected))
    unmatched = []
    for fields in expected_fields:
        index = next(
            (i for i, other in enumerate(actual_fields) if not _find_unequal_fields(other, fields, rtol)), None
        )
        if index is None:
            unmatched.append(fields)
        else:
            del actual_fields[index]
    for fields in unmatched[:1]:
        nearest = min(actual_fields, key=lambda other: len(_find_unequal_fields(other, fields, rtol)))
        name = _find_unequal_fields(nearest, fields, rtol)[0]
        article = "an" if noun == "image" else "a"
        yield f"{article} {noun} with {name} = {brief(nearest[name])}", f"{name} = {brief(fields[name])}"


def _list_fields(element: Any, noun: str) -> dict[str, Any]:
    if not isinstance(element, tuple):
        return {"values" if noun == "image" else "position": element}
    fields = {name: value for name, value in element._asdict().items() if name != "label"}  # type: ignore[attr-defined]
    if noun == "scatter plot":  # the order of its points is invisible
        order = np.lexsort((fields["y"], fields["x"].astype(np.float32)))
        return {name: values[order] for name, values in fields.items()}
    return fields


def _find_unequal_fields(actual: dict[str, Any], expected: dict[str, Any], rtol: float) -> list[str]:
    return [name for name, value in expected.items() if not _are_close(actual[name], value, rtol)]


def _are_close(actual: Any, expected: Any, rtol: float) -> bool:
    actual, expected = np.asarray(actual, dtype=np.float64), np.asarray(expected, dtype=np.float64)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return actual.shape == expected.shape and bool(np.allclose(actual, expected, 0, rtol * scale, equal_nan=True))
