"""Statistical assertions. Each fails a right answer with probability at most `RISK`, by a finite-sample bound."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.checks.mismatch import StatisticalMismatch

RISK = 1e-9


@dataclass
class RiskCounter:
    assertion_count: int = 0

    @property
    def total_risk(self) -> float:
        return self.assertion_count * RISK


_active_counter: ContextVar[RiskCounter | None] = ContextVar("risk_counter", default=None)


@contextmanager
def count_risk() -> Iterator[RiskCounter]:
    """Count the statistical assertions made inside, so that the audit can add up their risks."""
    counter = RiskCounter()
    token = _active_counter.set(counter)
    try:
        yield counter
    finally:
        _active_counter.reset(token)


def surprise(tests: int) -> float:
    """Return -log of the probability allowed to each side of each of `tests` two-sided tests. It spends one `RISK`."""
    if counter := _active_counter.get():
        counter.assertion_count += 1
    return math.log(2 * max(tests, 1) / RISK)


def assert_frequencies(counts: ArrayLike, trials: int, chance: ArrayLike, event: Callable[..., str]) -> None:
    """Assert by Chernoff's bound that each count is Binomial(trials, chance). `event(*index)` describes one."""
    actual, expected = np.broadcast_arrays(np.asarray(counts) / trials, np.asarray(chance, dtype=np.float64))
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = [np.where(p > 0, p * np.log(p / q), 0) for p, q in ((actual, expected), (1 - actual, 1 - expected))]
    divergence = trials * (terms[0] + terms[1])
    if divergence.max() > surprise(actual.size):
        worst = np.unravel_index(np.argmax(divergence), actual.shape)
        raise StatisticalMismatch(
            f"{event(*map(int, worst))} in {actual[worst]:.1%} of {trials} draws;"
            f" by chance it would be {expected[worst]:.1%}.",
            actual[worst],
            expected[worst],
        )


def assert_distribution(samples: ArrayLike, cdf: Callable[[NDArray[Any]], ArrayLike], what: str) -> None:
    """Assert by the Dvoretzky-Kiefer-Wolfowitz bound that independent `samples` follow the continuous `cdf`."""
    ordered = np.sort(np.ravel(samples))
    n, expected = len(ordered), np.asarray(cdf(ordered))
    gaps = np.abs((np.arange(n) + 0.5) / n - expected) + 0.5 / n
    if gaps.max() > math.sqrt(surprise(1) / (2 * n)):
        worst = int(gaps.argmax())
        actual = (worst + 1) / n
        raise StatisticalMismatch(
            f"puts {actual:.1%} of {what} at or below {ordered[worst]:.3g}; it should be {expected[worst]:.1%}.",
            actual,
            ordered[worst],
            expected[worst],
        )


def assert_gaussian(samples: ArrayLike, deviation: float, what: str) -> None:
    """Assert the mean, spread (Laurent and Massart's bound) and shape of independent N(0, deviation²) samples."""
    z = np.ravel(samples) / deviation
    n = len(z)
    if abs(z.mean()) > math.sqrt(2 * surprise(1) / n):
        mean = z.mean() * deviation
        raise StatisticalMismatch(f"gives {what} a mean of {mean:.3g}; it should be 0.", mean)
    x = surprise(1)
    if not -2 * math.sqrt(n * x) <= z @ z - n <= 2 * math.sqrt(n * x) + 2 * x:
        actual = z.std() * deviation
        raise StatisticalMismatch(
            f"gives {what} a standard deviation of {actual:.3g}; it should be {deviation:.3g}.", actual, deviation
        )
    edges = np.arange(-4, 4.25, 0.25)
    probabilities = [0.5 * math.erfc(-edge / math.sqrt(2)) for edge in edges]
    counts = np.searchsorted(np.sort(z), edges)
    assert_frequencies(
        counts, n, probabilities, lambda i: f"does not make {what} Gaussian: it is below {edges[i] * deviation:.3g}"
    )


def assert_no_global_generator(monkeypatch: Any, draw: Callable[[np.random.Generator], ArrayLike]) -> None:
    """Assert that `draw(rng)` does not reseed a global generator from `rng` and then draw from that.

    With the global `seed` functions disabled, such an answer gives different results for equal generators.
    """
    for module in (np.random, random):
        monkeypatch.setattr(module, "seed", _ignore_seed)
    assert np.array_equal(draw(np.random.default_rng(0)), draw(np.random.default_rng(0))), (
        "draws from the global generator of `np.random` or `random`, which all other code shares."
        " Reseeding it is not enough: draw from `rng` itself."
    )


def _ignore_seed(*args: object, **kwargs: object) -> None:
    pass
