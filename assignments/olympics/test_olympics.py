"""The public checks. Hidden ones, on other inputs, run when you hand in."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from olympics_callbacks import LinearModel, PointSource

from autograder.checks import (
    as_array,
    as_indices,
    as_items,
    as_number,
    assert_close,
    assert_partition,
    brief,
    question,
)

reduced_examples = settings(max_examples=15)
seeds = st.integers(0, 999)
# These fits have condition numbers below 100, so even inverting the normal equations is this accurate.
FIT_TOLERANCE = 1e-8
# Five points, and the features of a straight line through them.
LINE_FEATURES = np.array([[1.0, -2.0], [1.0, -1.0], [1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])


def draw_years(n, seed):
    """Return n shuffled Olympic years, with gaps."""
    return 1896.0 + 4 * default_rng(seed).permutation(33)[:n]


def get_split_years(split, years):
    """Assert that `split` is a partition, and return the sorted years of each part."""
    train, val = as_items(split, 2)
    train, val = as_indices(train, what="train"), as_indices(val, what="val")
    assert_partition([train, val], len(years), "train and val")
    return np.sort(years[train]), np.sort(years[val])


@question("polynomial_basis", points=1)
def test_basis_by_hand(student):
    """The columns are the powers of the shifted and scaled x, from power 0 up."""
    x = np.array([2016.0, 1896.0, 2196.0])
    expected = np.array([[1, 0.5, 0.25, 0.125], [1, -0.5, 0.25, -0.125], [1, 2, 4, 8]])
    for degree in (3, 1, 0):
        assert_close(student.polynomial_basis(x, degree, 1956.0, 120.0), expected[:, : degree + 1])


@question("empirical_risk", points=1)
def test_risk_by_hand(student):
    """The risk is the mean of the squared errors."""
    w = np.array([3.0, 2.0])  # predicts -1, 1, 3, 5 and 7
    assert_close(student.empirical_risk(w, LINE_FEATURES, np.array([0.0, 1.0, 0.0, 11.0, 9.0])), 10)
    assert_close(student.empirical_risk(w, np.array([[2.0, -1.0]]), np.array([1.0])), 9)


@question("estimate_risk", points=1)
def test_estimate_by_hand(student):
    """It draws exactly n_samples points, and averages the squared loss over them."""
    # The points are (1.0, 2.5), (1.0, -3.9), (2.7, 1.3), (-1.6, 1.7) and (1.1, 0.9).
    for n_samples, expected in ((5, 18.874), (1, 0.25)):
        draw = PointSource(n_samples, seed=1)
        risk = student.estimate_risk(LinearModel(2.0, 1.0), draw, n_samples)
        as_number(risk)
        draw.assert_exhausted()
        assert_close(risk, expected)


@question("extrapolation_split", points=1)
@reduced_examples
@given(n=st.integers(2, 8), late=st.sampled_from([0, 1]), seed=seeds)
def test_the_past_predicts_the_future(student, n, late, seed):
    """Every year up to and including last_train_year is for training, and every later one for validation."""
    years = draw_years(n, seed)
    last = int(np.sort(years)[seed % (n - 1)]) + late
    train, val = get_split_years(student.extrapolation_split(years, last), years)
    assert (train <= last).all(), f"trains on {brief(train[train > last])}, later than {last}."
    assert (val > last).all(), f"validates on {brief(val[val <= last])}, no later than {last}."


@question("interpolation_split", points=1)
def test_every_so_many_years_are_held_out(student):
    """It holds out the ranks step, 2 * step, ..., but never the latest year."""
    years = np.array([1900.0, 1904.0, 1908.0, 1912.0, 1920.0, 1924.0, 1928.0, 1932.0])
    for n, step, expected in ((8, 3, [1912, 1928]), (7, 2, [1908, 1920]), (7, 5, [1924])):
        _, val = get_split_years(student.interpolation_split(years[:n], step), years[:n])
        assert val.tolist() == expected, f"holds out the years {brief(val)}\nexpected {expected}"


@question("interpolation_split", points=0.5)
def test_years_are_ranked_first(student):
    """The years may come in any order, and the indices point into them as given."""
    years = np.array([1920.0, 1908.0, 1928.0, 1900.0, 1924.0, 1904.0, 1912.0, 1932.0])
    _, val = get_split_years(student.interpolation_split(years, 3), years)
    assert val.tolist() == [1912, 1928], f"holds out the years {brief(val)}\nexpected [1912, 1928]"


@question("holdout_risk", points=1)
def test_holdout_by_hand(student):
    """It fits on the rows in train alone, and scores on the rows in val alone."""
    y = np.array([0.0, 3.0, 0.0, 2.0, 8.0])  # the first three points give the line y = 1
    assert_close(student.holdout_risk(LINE_FEATURES, y, np.array([0, 1, 2]), np.array([3, 4])), 25, atol=FIT_TOLERANCE)
    assert_close(student.holdout_risk(LINE_FEATURES, y, np.array([2, 0, 1]), np.array([4])), 49, atol=FIT_TOLERANCE)


@question("loo_risk", points=1)
def test_leave_one_out_by_hand(student):
    """Each point is predicted by a fit to all the others."""
    # The lines through each two of these points miss the third by 6, 3 and 6.
    assert_close(student.loo_risk(LINE_FEATURES[1:4], np.array([1.0, 0.0, 5.0])), 27, atol=FIT_TOLERANCE)


@question("loo_risk", points=0.5)
@reduced_examples
@given(n=st.integers(2, 8), seed=seeds)
def test_leaving_out_costs_more_than_training(student, n, seed):
    """For a constant model, the risk is (n / (n - 1))² times the training risk."""
    y = default_rng(seed).permutation(20)[:n] / 2
    assert_close(student.loo_risk(np.ones((n, 1)), y), (n / (n - 1)) ** 2 * y.var(), atol=FIT_TOLERANCE)


@question("kfold_risk", points=1)
def test_folds_count_alike(student):
    """Each fold is held out in turn, and counts the same whatever its size."""
    Phi, y = np.ones((5, 1)), np.array([0.0, 6.0, 3.0, 9.0, 3.0])
    # Folds 0, 1 and 2 are predicted by 3, 6 and 4, and have risks 36, 22.5 and 2.5.
    assert_close(student.kfold_risk(Phi, y, np.array([1, 2, 2, 0, 1])), 61 / 3, atol=FIT_TOLERANCE)


@question("kfold_risk", points=0.5)
def test_one_point_in_each_fold(student):
    """With one point in each fold, it is the leave-one-out risk."""
    assert_close(
        student.kfold_risk(LINE_FEATURES[1:4], np.array([1.0, 0.0, 5.0]), np.array([2, 0, 1])), 27, atol=FIT_TOLERANCE
    )


@question("bias_variance", points=1)
def test_bias_and_variance_by_hand(student):
    """Bias is how far the average model is from the truth, and variance how far the models are from it."""
    predictions = np.array([[0.0, 4.0], [0.0, 4.0], [3.0, 10.0]])  # the averages are 1 and 6
    bias_squared, variance = as_items(student.bias_variance(predictions, np.array([4.0, 1.0])), 2)
    assert_close(bias_squared, 17, "bias_squared")
    assert_close(variance, 5, "variance")


@question("bias_variance", points=0.5)
@reduced_examples
@given(n_models=st.integers(1, 4), n_points=st.integers(1, 4), seed=seeds)
def test_the_parts_add_up(student, n_models, n_points, seed):
    """Squared bias plus variance is the mean squared error."""
    table = default_rng(seed).integers(-9, 10, (n_models + 1, n_points)) / 2
    predictions, truth = table[1:], table[0]
    parts = as_array(student.bias_variance(predictions, truth), (2,))
    error = np.mean((predictions - truth) ** 2)
    assert abs(parts.sum() - error) <= 1e-9, (
        f"returned {brief(parts)}\nwhich add up to {parts.sum():.8g}, but the mean squared error is {error:.8g}."
    )


@question("win_probability", points=1)
def test_chances_by_hand(student):
    """The chance is 16% for a pace one standard deviation slower than the fit, and 50% for one on it."""
    Phi = np.array([[1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [1.0, 1.0]])
    y = np.array([4.5, 5.5, 3.5, 4.5])  # each is 0.5 off the line 5 - x, which predicts 3 at x = 2
    for pace, expected in ((3.5, 0.158655254), (3.0, 0.5), (2.0, 0.977249868)):
        assert_close(student.win_probability(Phi, y, np.array([1.0, 2.0]), pace), expected, atol=1e-7)
