"""Well-posed problems for cross-validation, and bounds on the rounding error of their results."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng

from autograder.checks import from_expression
from autograder.checks.tolerance import EPSILON, SAFETY

ROUNDING_ERROR = SAFETY * EPSILON
MAX_CONDITION_NUMBER = 1e5  # its square leaves the normal equations six digits
MAX_LINE_CONDITION_NUMBER = 3e6
WIDE_SPAN = (-3e6, 3e6)  # a line over it has a condition number above 1e6, which detects a cut-off on singular values
MAX_LITERAL_SIZE = 35  # a larger input comes from an expression, which a failing call shows in its place
NEAR_TIE = 1e-3

seeds = st.integers(0, 10**6)
spans = st.sampled_from([(-1, 1), (0, 1), (-2, 3), (1, 4), (-3, -1), (-0.1, 0.1), (0, 20)])
# Small scales detect rounding and stabilising constants. Large scales detect clipping.
scales = st.sampled_from([1, 1e-12, 100, 1e7])


class Problem(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    degrees: list[int]
    splits: list[tuple[np.ndarray, np.ndarray]]


def make_design_matrix(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def draw_data(n, span, scale, rng):
    """Sample a noisy curve at shuffled x. In a small sample x is uneven, and if n >= 6 it has a duplicate."""
    if n > MAX_LITERAL_SIZE:
        x = f"np.random.default_rng({rng.integers(1000)}).permutation(np.linspace({span[0]}, {span[1]}, {n}))"
        return from_expression(x), from_expression(
            f"{scale} * np.random.default_rng({rng.integers(1000)}).normal(np.sin(3 * {x}))"
        )
    z = (rng.permutation(n) + rng.uniform(0.2, 0.8, n)) / n
    if n >= 6:
        z[-1] = z[0]
    y = make_design_matrix(2 * z - 1, 3) @ rng.normal(0, 2, 4) + rng.normal(0, rng.choice([0.1, 1]), n)
    x = span[0] + (span[1] - span[0]) * z
    return x.round(3 if n < 30 else 6), np.array([float(f"{value:.3g}") for value in y * scale])


def find_max_degree(x, degree, splits):
    """Return the highest degree, at most `degree`, whose fit is well conditioned on every split."""
    while any(
        len(train) <= degree
        or np.linalg.cond(make_design_matrix(x[train], degree))
        > (MAX_CONDITION_NUMBER if degree > 1 else MAX_LINE_CONDITION_NUMBER)
        for train, _ in splits
    ):
        degree -= 1
    return degree


def draw_degrees(max_degree, count, rng):
    """Return at most `count` distinct, shuffled degrees that include `max_degree`."""
    return rng.permutation([max_degree, *rng.permutation(max_degree)[: count - 1]]).tolist()


def make_loo_splits(indices):
    return [(np.delete(indices, i), indices[i : i + 1]) for i in range(len(indices))]


def draw_splits(n, min_train_size, count, rng):
    """Return splits of any size and order. Parts may omit points, overlap, or recur in a later split."""
    splits = []
    for _ in range(count):
        train, rest = np.split(rng.permutation(n), [rng.integers(min_train_size, n)])
        val = rng.permutation(n if rng.random() < 0.2 else rest)[: rng.integers(1, len(rest) + 1)]
        splits.append((train, val))
    if count > 3:
        splits[1], splits[-1] = (splits[0][0], splits[1][1]), (splits[-1][0], splits[0][1])
    if count > 4:
        splits[3] = splits[2]
    return splits


def make_problem(degree, extra_points, n_splits, n_degrees=1, span=(-1, 1), scale=1, seed=0, complete=False):
    """`complete` splits are folds, in which train is the complement of val."""
    rng, n = default_rng(seed), degree + 1 + extra_points
    x, y = draw_data(n, span, scale, rng)
    if complete and n > MAX_LITERAL_SIZE:
        fold_of = f"np.random.default_rng({seed}).permutation({n}) % {n_splits + 1}"
        splits = [
            tuple(from_expression(f"np.flatnonzero({fold_of} {operator} {fold})") for operator in ("!=", "=="))
            for fold in range(n_splits + 1)
        ]
    elif complete:
        folds = np.array_split(rng.permutation(n), min(n_splits + 1, n))
        splits = [(np.delete(np.arange(n), val), np.sort(val)) for val in folds]
    else:
        splits = draw_splits(n, degree + 1, n_splits, rng)
    return Problem(x, y, draw_degrees(find_max_degree(x, degree, splits), n_degrees, rng), splits)


def make_problem_strategy(min_splits, n_degrees=st.just(1), complete=False):  # noqa: B008
    shape = st.integers(0, 7), st.integers(3, 12), st.integers(min_splits, 5), n_degrees
    return st.builds(make_problem, *shape, spans, scales, seeds, st.just(complete))


def compute_error_tolerances(x, y, degree, splits, errors):
    """Bound the rounding error of the least accurate accepted method, inverting the normal equations."""
    error_bounds = np.array(
        [_bound_prediction_error(x[train].tobytes(), x[val].tobytes(), degree) for train, val in splits]
    )
    error_bounds *= np.linalg.norm(y)
    return error_bounds * (2 * np.sqrt(errors) + error_bounds) + ROUNDING_ERROR * errors


@lru_cache(maxsize=5000)
def _bound_prediction_error(x_train, x_val, degree):
    """For y of norm 1, a prediction's error grows with the squared condition number and the root of its leverage."""
    _, singular, axes = np.linalg.svd(make_design_matrix(np.frombuffer(x_train), degree), full_matrices=False)
    max_root_leverage = np.linalg.norm(
        make_design_matrix(np.frombuffer(x_val), degree) @ axes.T / singular, axis=1
    ).max()
    return ROUNDING_ERROR * (singular[0] / singular[-1]) ** 2 * max(max_root_leverage, 1)


def compute_expected_errors(reference, x, y, degrees, splits):
    """Return (errors, tolerances), each of shape (len(degrees), len(splits))."""
    errors = np.array([reference.cross_val_errors(x, y, degree, splits) for degree in degrees])
    rows = zip(degrees, errors, strict=True)
    return errors, np.array([compute_error_tolerances(x, y, degree, splits, row) for degree, row in rows])


def find_best_degrees(degrees, errors, tolerances):
    """Return the degree with the lowest mean error, and any within NEAR_TIE of it."""
    lowest = (errors + tolerances).mean(axis=1).min() * (1 + NEAR_TIE)
    return np.array(degrees)[(errors - tolerances).mean(axis=1) <= lowest].tolist()
