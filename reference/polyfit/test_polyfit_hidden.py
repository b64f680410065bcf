"""The hidden checks."""

from typing import NamedTuple

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.random import default_rng

from autograder.checks import as_array, as_items, assert_close, brief, from_expression, question, repeat
from autograder.checks.chance import assert_gaussian
from autograder.checks.tolerance import EPSILON, SAFETY, fit_tolerance

ROUNDING_ERROR = SAFETY * EPSILON
MAX_LITERAL_SIZE = 100  # a larger input comes from an expression, which a failing call shows in its place
MAX_CONDITION_NUMBER = 1e5  # its square leaves the normal equations six digits
WIDE_SPAN = (-3e6, 3e6)  # a line over it has a condition number above 1e6, which detects a cut-off on singular values

seeds = st.integers(0, 10**6)
spans = st.sampled_from([(0, 1), (-1, 1), (-2, 3), (1, 4), (-3, -1), (-0.1, 0.1), (0, 20)])
# Small scales detect rounding and stabilising constants. Large scales detect clipping.
scales = st.sampled_from([1, 1e-9, 100, 1e7])


class Problem(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    degree: int
    tolerance: float


def draw_values(n, scale, rng):
    if n > MAX_LITERAL_SIZE:
        return from_expression(f"np.random.default_rng({rng.integers(1000)}).normal({0.5 * scale}, {scale}, {n})")
    return np.array([float(f"{value:.3g}") for value in rng.normal(0.5, 1, n) * scale])


def draw_points(n, span, rng):
    """Return n distinct, unevenly spaced, shuffled points in `span`."""
    if n > MAX_LITERAL_SIZE:
        return from_expression(f"np.random.default_rng({rng.integers(1000)}).uniform({span[0]}, {span[1]}, {n})")
    return (span[0] + (span[1] - span[0]) * (rng.permutation(n) + rng.uniform(0.2, 0.8, n)) / n).round(4)


def make_design_matrix(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def make_problem(degree, extra_points, span=(-1, 1), scale=1, repeats=False, seed=0):
    """Return a well-conditioned fit of degree at most `degree`, with `extra_points` more points than weights."""
    rng = default_rng(seed)
    x = draw_points(degree + 1 + extra_points, span, rng)
    if repeats:
        x = np.concatenate([x, x[:2]])
    if degree > 1 and np.linalg.cond(make_design_matrix(x, degree)) > MAX_CONDITION_NUMBER:
        return make_problem(degree - 1, extra_points, span, scale, repeats, seed)
    y = draw_values(len(x), scale, rng)
    return Problem(x, y, degree, fit_tolerance(make_design_matrix(x, degree), y))


def make_problem_strategy(min_degree, extra_points=st.integers(0, 12), repeats=st.booleans()):  # noqa: B008
    return st.builds(make_problem, st.integers(min_degree, 9), extra_points, spans, scales, repeats, seeds)


WIDE_LINE = make_problem(1, 4, WIDE_SPAN, seed=1)


def extract_noise(data, n):
    x, y = as_items(data, 2)
    grid = np.linspace(0, 1, n)
    assert_close(x, grid, "x", rtol=0, atol=n * ROUNDING_ERROR)
    return as_array(y, (n,), "y") - np.sin(2 * np.pi * grid)


@question("make_data", points=0.5)
@given(n=st.integers(2, 400), noise=st.sampled_from([0.0, 1e-9, 0.2, 50.0]), seed=seeds)
@example(n=50, noise=0.0, seed=0)
@example(n=2001, noise=0.0, seed=0)
def test_any_size_and_noise(student, n, noise, seed):
    """For any n and noise, x is the even grid and every y has noise of that order."""
    size = np.abs(extract_noise(student.make_data(n, noise, default_rng(seed)), n))
    # Ten deviations: a right answer gets there less than once in 1e22 points.
    assert size.max() <= 10 * noise + 10 * n * ROUNDING_ERROR, f"returned a y that is {size.max():.3g} off the curve."
    assert noise < 0.1 or size.min() > ROUNDING_ERROR, f"adds no noise to y[{size.argmin()}]."


@question("make_data", points=1)
def test_noise_is_gaussian(student, seed):
    """The noise is Gaussian, with mean 0 and standard deviation `noise`."""
    for noise, n in ((0.3, 40_000), (4.0, 5000), (1e-9, 2000)):
        samples = extract_noise(student.make_data(n, noise, default_rng(seed)), n)
        assert_gaussian(samples, noise, "the noise")
        # Correlation would change the spread of a sum.
        first, second = samples.reshape(2, -1)
        assert_gaussian(samples[0::2] + samples[1::2], noise * np.sqrt(2), "the sum of two neighbours' noise")
        assert_gaussian(first + second, noise * np.sqrt(2), "the sum of the two halves' noise")
        assert_gaussian(first + second[::-1], noise * np.sqrt(2), "the sum of opposite points' noise")
        assert len(np.unique(samples)) > 0.99 * n, "repeats noise values: is something rounded or reused?"


@question("make_data", points=0.5)
def test_small_samples_are_independent(student, seed):
    """Even with three points, each gets noise of its own, anew on each call."""
    samples = np.array([extract_noise(data, 3) for data in repeat(400, student.make_data, 3, 0.5, default_rng(seed))])
    for point in range(3):
        assert_gaussian(samples[:, point], 0.5, f"the noise on y[{point}]")
    assert_gaussian(samples.sum(axis=1), 0.5 * np.sqrt(3), "the sum of the noise")
    assert len(np.unique(samples)) > 0.99 * samples.size, "returns the same noise on different calls."


@question("design_matrix", points=1.5)
@given(n=st.integers(1, 12), degree=st.integers(1, 12), scale=scales, seed=seeds)
@example(n=1, degree=1, scale=0, seed=0)
@example(n=1100, degree=2, scale=1, seed=0)
@example(n=3, degree=25, scale=1, seed=0)
def test_powers_of_any_x(student, reference, n, degree, scale, seed):
    """It holds the powers of any x: negative, zero, repeated, tiny or large."""
    x = draw_values(n, scale, default_rng(seed))
    if 3 < n <= MAX_LITERAL_SIZE:
        x[1], x[2] = 0, x[0]
    assert_close(student.design_matrix(x, degree), reference.design_matrix(x, degree), rtol=ROUNDING_ERROR)


@question("fit_poly", points=1)
@given(fit=make_problem_strategy(1))
def test_residuals_are_orthogonal(student, fit):
    """The residuals are orthogonal to every column of the design matrix."""
    x, y, degree, tolerance = fit
    w, design = as_array(student.fit_poly(x, y, degree), (degree + 1,)), make_design_matrix(x, degree)
    products = design.T @ (y - design @ w)
    assert (np.abs(products) <= np.abs(design.T @ design).sum(axis=1) * tolerance).all(), (
        f"returned {brief(w)}\nThe residuals' products with the columns are {brief(products)}, not 0,"
        " so other weights would fit better."
    )


@question("fit_poly", points=1)
@given(fit=make_problem_strategy(1, extra_points=st.just(0), repeats=st.just(False)))
def test_enough_weights_interpolate(student, fit):
    """Degree n - 1 goes through all n points."""
    x, y, degree, tolerance = fit
    w, design = as_array(student.fit_poly(x, y, degree), (degree + 1,)), make_design_matrix(x, degree)
    residuals = np.abs(design @ w - y)
    assert (residuals <= np.abs(design).sum(axis=1) * tolerance).all(), (
        f"returned {brief(w)}\nwhich misses the point at x = {x[residuals.argmax()]} by {residuals.max():.3g}."
    )


@question("fit_poly", points=2)
@given(fit=make_problem_strategy(0))
@example(fit=make_problem(0, 0))
@example(fit=make_problem(12, 8))
@example(fit=make_problem(3, 1500))
@example(fit=WIDE_LINE)
def test_least_squares_weights(student, reference, fit):
    """It gives the least-squares weights for any well-posed fit."""
    x, y, degree, tolerance = fit
    assert_close(student.fit_poly(x, y, degree), reference.fit_poly(x, y, degree), rtol=0, atol=tolerance)


@question("predict", points=2)
@given(weights=st.integers(1, 12), n=st.integers(1, 12), span=spans, scale=scales, seed=seeds)
@example(weights=1, n=3, span=(0, 1), scale=1, seed=0)
@example(weights=25, n=3, span=(-2, 3), scale=1, seed=0)
@example(weights=3, n=1100, span=(-2, 3), scale=1, seed=0)
def test_any_polynomial_anywhere(student, reference, weights, n, span, scale, seed):
    """It evaluates any polynomial, a constant too, at any points."""
    rng = default_rng(seed)
    w, x = draw_values(weights, scale, rng), draw_points(n, span, rng)
    if weights > 2 and seed % 2:
        w[rng.integers(weights)] = 0
    if 3 < n <= MAX_LITERAL_SIZE:
        x[1], x[2] = 0, x[0]
    terms = np.abs(make_design_matrix(x, weights - 1)) @ np.abs(w)
    assert_close(student.predict(w, x), reference.predict(w, x), rtol=0, atol=ROUNDING_ERROR * terms)


@question("rmse", points=1)
@given(n=st.integers(1, 20), scale=scales, offset=st.sampled_from([0, 1000]), seed=seeds)
@example(n=1500, scale=1, offset=0, seed=0)
def test_any_errors(student, reference, n, scale, offset, seed):
    """It is right for errors of any size and sign, and 0 for none."""
    rng = default_rng(seed)
    y, y_pred = (draw_values(n, scale, rng) + offset * scale for _ in range(2))
    if 2 < n <= MAX_LITERAL_SIZE:
        y_pred[1] = y[1]
    assert_close(student.rmse(y, y_pred), reference.rmse(y, y_pred), rtol=1e-12)
    if n < 3:
        assert_close(student.rmse(y, y.copy()), 0)


def assert_curves(student, reference, fit, n_test, degrees, seed):
    x, y, degree, _ = fit
    rng = default_rng(seed)
    x_test, y_test = draw_points(n_test, (x.min() - 0.2, x.max() + 0.2), rng), draw_values(n_test, np.abs(y).max(), rng)
    actual = as_items(student.error_curves(x, y, x_test, y_test, degrees), 2)
    expected = reference.error_curves(x, y, x_test, y_test, degrees)
    max_row_sum = np.abs(make_design_matrix(np.concatenate([x, x_test]), degree)).sum(axis=1).max()
    for curve, expected_curve, name in zip(actual, expected, ("train_rmse", "test_rmse"), strict=True):
        assert_close(curve, expected_curve, name, rtol=ROUNDING_ERROR, atol=max_row_sum * fit.tolerance)


@question("error_curves", points=2)
@given(fit=make_problem_strategy(1), n_test=st.integers(1, 12), seed=seeds)
@example(fit=make_problem(3, 2), n_test=6, seed=0)
# The slope's error is smaller than the intercept's by the magnitude of x.
@example(fit=WIDE_LINE._replace(tolerance=WIDE_LINE.tolerance / WIDE_SPAN[1]), n_test=3, seed=0)
def test_rising_degrees(student, reference, fit, n_test, seed):
    """Both curves are right, whatever the sizes of the two sets."""
    assert_curves(student, reference, fit, n_test, list(range(1, fit.degree + 1))[-4:], seed)


@question("error_curves", points=2)
@given(fit=make_problem_strategy(0), count=st.integers(1, 4), seed=seeds)
@example(fit=make_problem(0, 0), count=1, seed=0)
def test_degrees_in_any_order(student, reference, fit, count, seed):
    """There is one entry for each degree, in the order given: 0, gaps and repeats included."""
    degrees = default_rng(seed).integers(fit.degree + 1, size=count).tolist()
    assert_curves(student, reference, fit, 3, degrees, seed)


def assert_ridge(student, reference, x, y, degree, penalty):
    rows = np.vstack([make_design_matrix(x, degree), np.sqrt(penalty) * np.eye(degree + 1)[1:]])
    expected = reference.fit_ridge(x, y, degree, penalty)
    assert_close(student.fit_ridge(x, y, degree, penalty), expected, rtol=0, atol=fit_tolerance(rows, y))


@question("fit_ridge", points=2)
@given(fit=make_problem_strategy(0), penalty=st.sampled_from([1.0, 0.0, 0.37, 1e-3, 1e-7, 1e-11, 25.0, 1e4, 1e7]))
@example(fit=make_problem(0, 2), penalty=3.0)
@example(fit=make_problem(3, 2), penalty=0.0)
@example(fit=make_problem(2, 1, (-0.1, 0.1)), penalty=1e-11)
@example(fit=WIDE_LINE, penalty=0.0)
def test_penalised_weights(student, reference, fit, penalty):
    """It minimises the penalised error for any penalty, 0 included."""
    assert_ridge(student, reference, *fit[:3], penalty)


@question("fit_ridge", points=2)
@given(n=st.integers(1, 6), extra=st.integers(0, 5), penalty=st.sampled_from([1.0, 0.01, 30.0]), seed=seeds)
def test_more_weights_than_points(student, reference, n, extra, penalty, seed):
    """A positive penalty allows more weights than points."""
    rng = default_rng(seed)
    assert_ridge(student, reference, draw_points(n, (-1, 1.5), rng), draw_values(n, 1, rng), n + extra, penalty)
