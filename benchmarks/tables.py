"""Formats benchmark results as Markdown."""

from collections.abc import Sequence


def format_table(heading: str, columns: Sequence[str], rows: Sequence[Sequence[object]], method: str) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in [columns, ["---"] * len(columns), *rows]]
    return "\n".join([f"### {heading}", "", *lines, "", " ".join(method.split()), ""])


def format_seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s" if value < 10 else f"{value:.1f} s"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.1%}" if ratio < 0.2 else f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.1f}×"


def format_minimum_target(ratio: float, target: float) -> list[str]:
    return [format_ratio(ratio), f"≥ {target:g}× {_format_verdict(ratio >= target)}"]


def format_maximum_target(ratio: float, target: float) -> list[str]:
    return [
        format_ratio(ratio),
        f"≤ {f'{target:.0%}' if target < 0.2 else f'{target:g}×'} {_format_verdict(ratio <= target)}",
    ]


def _format_verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
