"""The public checks. Hidden ones, on other inputs, run when you hand in."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from autograder.checks import as_array, as_items, assert_close, brief, question
from autograder.checks.chance import assert_no_global_generator

small_numbers = st.integers(1, 9).map(float) | st.integers(-9, -1).map(float)
seeds = st.integers(0, 999)
# These fits have condition numbers below 1,000, so even inverting the normal equations is this accurate.
FIT_TOLERANCE = 1e-7


def make_noisy_points(n, seed):
    """Return n points that no low-degree polynomial interpolates."""
    return np.linspace(-1, 1, n).round(2), default_rng(seed).normal(2, 1, n).round(2)


@question("make_data", points=1)
@given(n=st.integers(2, 30))
def test_noise_free_points(student, n):
    """Without noise, the points run from 0 to 1 along a sine wave."""
    x, y = as_items(student.make_data(n, 0.0, default_rng(0)), 2)
    x = as_array(x, (n,), "x")
    assert_close(x, np.arange(n) / (n - 1), "x", rtol=0, atol=1e-14)
    assert_close(y, np.cos(2 * np.pi * (x - 0.25)), "y", rtol=0, atol=1e-13)


@question("make_data", points=1)
def test_each_call_draws_new_noise(student, seed, monkeypatch):
    """Each call draws new noise from rng."""

    def draw_y(rng):
        return as_array(as_items(student.make_data(5, 0.5, rng), 2)[1], (5,), "y")

    rng = default_rng(seed)
    first, second = draw_y(rng), draw_y(rng)
    assert (first != second).all(), f"returned y = {brief(first)}\nand then y = {brief(second)}"
    assert_no_global_generator(monkeypatch, draw_y)


@question("design_matrix", points=1)
@given(x=st.lists(small_numbers, min_size=1, max_size=4).map(np.array), degree=st.integers(1, 5))
def test_each_column_is_x_times_the_last(student, x, degree):
    """The first column is all ones, and each later one is x times the one before."""
    matrix = as_array(student.design_matrix(x, degree), (len(x), degree + 1))
    assert_close(matrix[:, 0], np.ones(len(x)), "column 0")
    for power in range(1, degree + 1):
        assert_close(matrix[:, power], x * matrix[:, power - 1], f"column {power}")


@question("design_matrix", points=0.5)
def test_degree_zero_is_one_column(student):
    """At degree 0 it is still a matrix, with one column."""
    assert_close(student.design_matrix(np.array([2.0, 3.0]), 0), [[1], [1]])


@question("fit_poly", points=1.5)
@given(a=small_numbers, b=small_numbers, c=small_numbers, n=st.integers(3, 9))
def test_a_polynomial_is_recovered(student, a, b, c, n):
    """Points that lie on a polynomial give back its weights."""
    x = np.arange(n) - 1.0
    assert_close(student.fit_poly(x, a + b * x, 1), [a, b], rtol=0, atol=FIT_TOLERANCE)
    assert_close(student.fit_poly(x, a + b * x + c * x**2, 2), [a, b, c], rtol=0, atol=FIT_TOLERANCE)


@question("fit_poly", points=0.5)
def test_degree_zero_is_the_mean(student):
    """The best constant is the mean."""
    assert_close(student.fit_poly(np.array([0.0, 1.0, 2.0]), np.array([1.0, 2.0, 9.0]), 0), [4])


@question("predict", points=1)
@given(a=small_numbers, b=small_numbers, c=small_numbers, x=st.lists(small_numbers, min_size=1, max_size=5))
def test_a_quadratic_is_evaluated(student, a, b, c, x):
    """The weights a, b, c stand for a + b x + c x²."""
    x = np.array(x)
    assert_close(student.predict(np.array([a, b, c]), x), a + b * x + c * x**2, atol=1e-12)


@question("rmse", points=1)
@given(n=st.integers(1, 6), miss=small_numbers)
def test_typical_size_of_an_error(student, n, miss):
    """Missing every point by the same amount scores that amount, and large misses count for more."""
    y = np.arange(n, dtype=float)
    assert_close(student.rmse(y, y + miss), abs(miss))
    assert_close(student.rmse(np.array([3.0, 2.0]), np.array([2.0, 9.0])), 5)


@question("error_curves", points=1)
def test_curves_by_hand(student):
    """Each model is fitted on the training points and scored on both sets."""
    x, y = np.array([-1.0, 0.0, 1.0, 2.0]), np.array([2.0, 0.0, 2.0, 8.0])
    train, test = as_items(student.error_curves(x, y, np.array([3.0]), np.array([15.0]), [2, 1]), 2)
    assert_close(train, [0, 2], "train_rmse", atol=FIT_TOLERANCE)
    assert_close(test, [3, 7], "test_rmse", atol=FIT_TOLERANCE)


@question("error_curves", points=1)
@given(n=st.integers(3, 6), seed=seeds)
def test_training_error_never_rises(student, n, seed):
    """Training error never rises with the degree, and n weights fit n points exactly."""
    x, y = make_noisy_points(n, seed)
    train, test = as_items(student.error_curves(x, y, x, y + 1, list(range(1, n))), 2)
    train = as_array(train, (n - 1,), "train_rmse")
    assert (np.diff(train) <= FIT_TOLERANCE).all(), f"returned a train_rmse that rises: {brief(train)}"
    assert_close(train[-1], 0, "the last train_rmse", atol=FIT_TOLERANCE)
    assert_close(as_array(test, (n - 1,), "test_rmse")[-1], 1, "the last test_rmse", atol=FIT_TOLERANCE)


@question("fit_ridge", points=1)
@given(level=small_numbers, penalty=st.integers(0, 20).map(float))
def test_only_the_slope_is_penalised(student, level, penalty):
    """The penalty shrinks the slope and leaves the constant alone."""
    w = student.fit_ridge(np.array([-1.0, 1.0]), level + np.array([-2.0, 2.0]), 1, penalty)
    assert_close(w, [level, 4 / (2 + penalty)], atol=FIT_TOLERANCE)


@question("fit_ridge", points=1)
@given(n=st.integers(4, 9), degree=st.integers(2, 3), seed=seeds)
def test_weights_shrink_as_the_penalty_grows(student, n, degree, seed):
    """The larger the penalty, the smaller the weights."""
    x, y = make_noisy_points(n, seed)
    w_low_penalty, w_high_penalty = (
        as_array(student.fit_ridge(x, y, degree, penalty), (degree + 1,)) for penalty in (0.1, 10.0)
    )
    assert np.linalg.norm(w_high_penalty[1:]) < np.linalg.norm(w_low_penalty[1:]), (
        f"returned {brief(w_low_penalty)}\nand then {brief(w_high_penalty)}, which is no smaller after the constant."
    )
