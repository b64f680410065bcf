"""The `predict` and `draw` that the checks pass to estimate_risk."""

import numpy as np

from autograder.checks import from_expression


class LinearModel:
    """A model that predicts a straight line."""

    def __init__(self, slope, intercept):
        self.weights, self.calls = [slope, intercept], 0

    def __call__(self, x):
        self.calls += 1
        return np.polyval(self.weights, x)


class PointSource:
    """A source of `n_samples` points. The sequence does not depend on how it is divided into calls."""

    def __init__(self, n_samples, seed, scale=1.0):
        self.scale, self.drawn, self.calls = scale, 0, 0
        self._expression = f"{scale} * np.random.default_rng({seed}).normal(0, 3, ({n_samples}, 2)).round(1)"
        self.x, self.y = from_expression(f"tuple({self._expression}.T)")

    def __call__(self, n):
        assert np.ndim(n) == 0 and np.asarray(n).dtype.kind in "iu" and n >= 0, (
            f"called draw({n!r}), but `draw` takes a number of points: an integer, 0 or more."
        )
        start, self.drawn, self.calls = self.drawn, self.drawn + int(n), self.calls + 1
        assert self.drawn <= len(self.x), (
            f"asked `draw` for {self.drawn} points in all, but n_samples is {len(self.x)}."
            " Every call to `draw` uses up new points."
        )
        if max(len(self.x) / 25, 12) < n < len(self.x):  # a large part, which a failing call must abbreviate
            return from_expression(f"tuple({self._expression}[{start}:{self.drawn}].T)")
        return self.x[start : self.drawn], self.y[start : self.drawn]

    def assert_exhausted(self):
        assert self.drawn == len(self.x), f"drew {self.drawn} points in all, but n_samples is {len(self.x)}."
