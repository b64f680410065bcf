"""Well-posed fits for the hidden checks, each with a bound on its rounding error."""

from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from autograder.checks import from_expression
from autograder.checks.tolerance import EPSILON, SAFETY, fit_tolerance

ROUNDING_ERROR = SAFETY * EPSILON
MAX_LITERAL_SIZE = 120  # a larger input comes from an expression, which a failing call shows in its place
MAX_CONDITION_NUMBER = 1e4  # beyond it, the error allowed on a prediction is as large as the prediction
SMALL_FEATURE_SCALE = 8e-7  # gives a condition number above 1e6, which detects a cut-off on singular values


class Case(NamedTuple):
    arguments: tuple
    tolerance: float


def draw_values(shape, scale, rng):
    """Return nonzero values of either sign. In a small array they have few digits."""
    if np.prod(shape) > MAX_LITERAL_SIZE:
        return from_expression(f"np.random.default_rng({rng.integers(1000)}).normal({0.5 * scale}, {scale}, {shape})")
    digits = rng.normal(50, 100, shape).round()
    digits[digits == 0] = 1
    return digits / (100 / scale)


def draw_data(n, p, feature_type, unit, scale, rng):
    """Return (Phi, y), with features of magnitude `unit` and y of magnitude `scale`."""
    Phi, y = draw_values((n, p), unit, rng), draw_values(n, scale, rng)
    if feature_type == "polynomial":
        Phi = unit * np.vander((rng.permutation(n) / n * 2 - 0.8).round(2), p, increasing=True).round(6)
    if feature_type == "constant last":
        Phi[:, -1], y[0] = unit, 0
    if feature_type == "repeats" and n > p + 3:
        Phi[1:3], y[1] = Phi[0], y[0]
    return Phi, y


def make_marathon_data(degree):
    """Return synthetic paces at the real years, which make the higher degrees ill-conditioned."""
    z = "(np.setdiff1d(np.arange(1896, 2025, 4), [1916, 1940, 1944]) - 1956) / 120"
    y = 3 + 0.3 * np.exp(-3 * from_expression(z)) + default_rng(0).normal(0, 0.2, 30)
    return from_expression(f"np.vander({z}, {degree + 1}, increasing=True)"), y.round(2)


def make_two_feature_data():
    """Return (Phi, y), where y is explained mostly by the second feature."""
    x = np.array([0.5, -1.0, 1.5, 0.0, -0.5, 1.0, -1.5, 0.2])
    return np.column_stack([np.ones(8), x]), (3 * x + draw_values(8, 1, default_rng(0))).round(2)


def shrink_second_feature(case):
    """Scale the second feature by SMALL_FEATURE_SCALE, which increases the condition number."""
    Phi, *others = case.arguments
    # These fixed cases need no safety factor, with which the tolerance would exceed a probability's whole range.
    return Case((Phi * [1, SMALL_FEATURE_SCALE], *others), case.tolerance / SAFETY / SMALL_FEATURE_SCALE**2)


def is_well_posed(Phi):
    return len(Phi) >= Phi.shape[1] and np.linalg.cond(Phi) < MAX_CONDITION_NUMBER


def bound_prediction_error(Phi, y, points):
    """Bound the rounding error of the fit's prediction at each of `points`."""
    return fit_tolerance(Phi, y) * np.abs(points).sum(axis=-1)


def compute_risk_tolerance(errors, error_bounds):
    return float(np.mean(error_bounds * (2 * np.abs(errors) + error_bounds) + ROUNDING_ERROR * errors**2))


def make_holdout_case(Phi, y, train, val):
    errors = y[val] - Phi[val] @ np.linalg.lstsq(Phi[train], y[train])[0]
    error_bounds = bound_prediction_error(Phi[train], y[train], Phi[val]) + ROUNDING_ERROR * np.abs(y[val])
    return Case((Phi, y, train, val), compute_risk_tolerance(errors, error_bounds))


def compute_leverages(Phi):
    return np.sum(np.linalg.svd(Phi, full_matrices=False)[0] ** 2, axis=1)


def make_loo_case(Phi, y):
    """The hat-matrix identity divides by 1 - leverage, and so magnifies the rounding in both its terms."""
    leverage_complement = 1 - compute_leverages(Phi)
    errors = (y - Phi @ np.linalg.lstsq(Phi, y)[0]) / leverage_complement
    error_bounds = bound_prediction_error(Phi, y, Phi) / leverage_complement * (1 + np.abs(errors) / np.linalg.norm(y))
    return Case((Phi, y), compute_risk_tolerance(errors, error_bounds))


def make_kfold_case(Phi, y, fold_of):
    """The hat-matrix identity holds for whole folds too, and magnifies rounding by their greatest leverage."""
    basis, error_bounds, tolerances = np.linalg.qr(Phi)[0], bound_prediction_error(Phi, y, Phi), []
    for val in fold_of == np.unique(fold_of)[:, None]:
        errors = y[val] - Phi[val] @ np.linalg.lstsq(Phi[~val], y[~val])[0]
        leverage_complement = 1 - np.linalg.norm(basis[val], 2) ** 2
        by_identity = error_bounds[val].max() / leverage_complement * (1 + np.abs(errors).max() / np.linalg.norm(y))
        tolerances.append(
            compute_risk_tolerance(errors, bound_prediction_error(Phi[~val], y[~val], Phi[val]) + by_identity)
        )
    return Case((Phi, y, fold_of), np.mean(tolerances))


def make_win_case(Phi, y, phi_new, deviations):
    """Choose a pace about `deviations` standard deviations from the fit. No Gaussian density exceeds 1 / σ."""
    w = np.linalg.lstsq(Phi, y)[0]
    sigma = np.sqrt(np.mean((y - Phi @ w) ** 2))
    pace = float(f"{phi_new @ w + deviations * sigma:.4g}")
    return Case(
        (Phi, y, phi_new, pace),
        (bound_prediction_error(Phi, y, phi_new) + bound_prediction_error(Phi, y, Phi).max()) / sigma,
    )


def draw_holdout_case(p, extra_points, n_val, unused_rows, profile, seed):
    """`unused_rows` rows are in neither part. If it is negative, the parts overlap."""
    rng = default_rng(seed)
    n_train = p + extra_points
    n = max(n_train + n_val + unused_rows, n_train, n_val)
    (Phi, y), order = draw_data(n, p, *profile, rng), rng.permutation(n)
    if not is_well_posed(Phi[order[:n_train]]):
        return draw_holdout_case(p, extra_points, n_val, unused_rows, profile, seed + 1)
    return make_holdout_case(Phi, y, order[:n_train], order[n - n_val :])


def draw_loo_case(p, extra_points, profile, seed):
    Phi, y = draw_data(p + 1 + extra_points, p, *profile, default_rng(seed))
    # Leaving out a point multiplies the condition number by at most 1 / sqrt(1 - its leverage).
    if np.linalg.cond(Phi) ** 2 >= MAX_CONDITION_NUMBER**2 * (1 - compute_leverages(Phi).max()):
        return draw_loo_case(p, extra_points, profile, seed + 1)
    return make_loo_case(Phi, y)


def draw_kfold_case(p, k, extra, profile, seed):
    rng = default_rng(seed)
    fold_of = rng.permutation(np.concatenate([np.arange(k), rng.integers(k, size=extra)]))
    if len(fold_of) > MAX_LITERAL_SIZE:
        fold_of = from_expression(f"np.r_[np.arange({k}), np.random.default_rng({seed}).integers({k}, size={extra})]")
    elif seed % 4 == 0:
        fold_of.sort()
    Phi, y = draw_data(k + extra, p, *profile, rng)
    if not all(is_well_posed(Phi[fold_of != fold]) for fold in range(k)):
        return draw_kfold_case(p, k, extra + 1, profile, seed)
    return make_kfold_case(Phi, y, fold_of)


def draw_win_case(p, extra_points, deviations, profile, seed):
    rng = default_rng(seed)
    Phi, y = draw_data(p + 2 + extra_points, p, *profile, rng)
    Phi, y, phi_new = Phi[:-1], y[:-1], Phi[-1] * rng.choice([1, 1, -2, 10], p)
    if not is_well_posed(Phi) or np.linalg.matrix_rank(np.column_stack([Phi / profile[1], y / profile[2]])) <= p:
        return draw_win_case(p, extra_points, deviations, profile, seed + 1)
    return make_win_case(Phi, y, phi_new, deviations)
