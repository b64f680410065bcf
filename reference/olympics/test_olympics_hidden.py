"""The hidden checks. Large inputs have checks of their own, so that the first failing call is a small one."""

from functools import cache

import numpy as np
import olympics_cases as cases
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from olympics_callbacks import LinearModel, PointSource
from olympics_cases import ROUNDING_ERROR, draw_values

from autograder.checks import (
    as_indices,
    as_items,
    as_number,
    assert_close,
    assert_partition,
    brief,
    from_expression,
    question,
)

LARGE_N = 1103  # a prime, so that no batch size divides it
LARGE_LOO_N = 260  # n refits in plain Python take n² steps
# The textbook formulas for the Gaussian tail are this accurate.
PROBABILITY_TOLERANCE = 1e-7

reduced_examples = settings(max_examples=30)
seeds = st.integers(0, 10**6)
# Small scales detect rounding and stabilising constants. Large scales detect clipping.
scales = st.sampled_from([1, 1e-9, 100, 1e7])
feature_types = ("polynomial", "no constant", "constant last", "repeats")
# The feature type, their unit, and the scale of y.
data_profiles = st.sampled_from(
    [(feature_type, *size) for size in ((1, 1), (1e-7, 1e-9), (1, 1e7), (1e4, 1e-9)) for feature_type in feature_types]
)
PLAIN, TINY, TINY_WEIGHTS = (("no constant", *size) for size in ((1, 1), (1e-7, 1e-9), (1e4, 1e-9)))
# The first year and the unit of time: years may be fractional, negative or close together.
calendars = st.sampled_from([(1896, 4), (1896, 1), (2000, 0.25), (-12, 2), (-776, 4), (0, 0.125), (2000, 2**-30)])


def assert_agrees(student, reference, name, *selected_cases, atol=0):
    for arguments, tolerance in selected_cases:
        actual, expected = (getattr(module, name)(*arguments) for module in (student, reference))
        assert_close(actual, expected, rtol=0, atol=tolerance + atol)


def assert_basis(student, reference, x, degree, offset, scale):
    # Scaling before shifting is as right, and rounds z by this much.
    z, z_error = np.abs((x - offset) / scale), ROUNDING_ERROR * (np.abs(x) + abs(offset)) / abs(scale)
    high, low = (np.vander(size, degree + 1, increasing=True) for size in (z + z_error, z))
    arguments = x, degree, offset, scale
    expected = reference.polynomial_basis(*arguments)
    assert_close(student.polynomial_basis(*arguments), expected, rtol=ROUNDING_ERROR, atol=high - low)


@question("polynomial_basis", points=1)
@reduced_examples
@given(
    n=st.integers(1, 6),
    degree=st.integers(1, 9),
    offset=st.sampled_from([1956.0, 0.0, -3.5, 0.3]),
    scale=st.sampled_from([120.0, 1.0, 0.7, -2.5, 1e-6, 1e9]),
    seed=seeds,
)
@example(n=4, degree=2, offset=0.0, scale=1.0, seed=0)
@example(n=1, degree=3, offset=-3.5, scale=-0.7, seed=0)
def test_any_shift_and_scale(student, reference, n, degree, offset, scale, seed):
    """It is right for any x, offset and scale."""
    x = (offset + draw_values(n, 30, default_rng(seed))).round(1)
    if n > 3:
        x[1], x[2] = offset, x[0]
    assert_basis(student, reference, x, degree, offset, scale)


@question("polynomial_basis", points=0.5)
def test_smallest_and_largest_bases(student, reference):
    """It is right at degree 0, for tiny values, and for many points at a high degree."""
    assert_basis(student, reference, np.array([5.0]), 0, 5.0, 2.0)
    assert_basis(student, reference, np.array([3e-9, -1e-9]), 3, 2e-9, 4e-9)
    assert_basis(student, reference, draw_values(LARGE_N, 100, default_rng(0)), 25, 10.0, 70.0)
    assert_basis(student, reference, np.array([1896.0, 2024.0]), 12, 0.0, 1.0)


def make_risk_case(n, p, scale, seed):
    rng = default_rng(seed)
    w, Phi, y = draw_values(p, scale, rng), draw_values((n, p), 1, rng), draw_values(n, scale, rng)
    if 2 < n <= cases.MAX_LITERAL_SIZE:
        y[0], y[1] = 0, Phi[1] @ w
    return cases.Case((w, Phi, y), ROUNDING_ERROR * np.mean((np.abs(Phi) @ np.abs(w) + np.abs(y)) ** 2))


@question("empirical_risk", points=1)
@reduced_examples
@given(case=st.builds(make_risk_case, st.integers(1, 7), st.integers(1, 7), scales, seeds))
@example(case=make_risk_case(3, 3, 1, 0))
@example(case=make_risk_case(1, 1, 1e-9, 0))
@example(case=cases.Case((np.array([2.0]), np.array([[1.0], [3.0]]), np.array([2.0, 6.0])), ROUNDING_ERROR))
@example(case=cases.Case((np.zeros(2), np.eye(2), np.array([1.0, 3.0])), ROUNDING_ERROR))
@example(case=make_risk_case(5003, 2, 1, 0))
def test_risk_of_any_weights(student, reference, case):
    """It is right for any weights and features, and errors of any size."""
    assert_agrees(student, reference, "empirical_risk", case)


def assert_estimate(student, predict, draw):
    risk = as_number(student.estimate_risk(predict, draw, len(draw.x)))
    draw.assert_exhausted()
    assert_close(risk, np.mean((draw.y - predict(draw.x)) ** 2), rtol=1e-11, atol=ROUNDING_ERROR * draw.scale**2)


@question("estimate_risk", points=1)
@settings(max_examples=15)
@given(n_samples=st.integers(1, 40), scale=scales, seed=seeds)
@example(n_samples=2, scale=1e-9, seed=0)
@example(n_samples=7, scale=1e7, seed=0)
def test_any_small_sample(student, n_samples, scale, seed):
    """It is the mean loss on the points drawn, whatever the size of the losses."""
    assert_estimate(student, LinearModel(-0.5, float(scale)), PointSource(n_samples, seed, scale))


@question("estimate_risk", points=0.5)
def test_every_call_draws_anew(student):
    """Each call takes a new sample, and a rare large loss counts in full."""
    predict, draw = lambda x: np.exp(2 * x), PointSource(600, 0)
    for sample in (slice(0, 300), slice(300, 600)):
        risk = as_number(student.estimate_risk(predict, draw, 300))
        assert_close(risk, np.mean((draw.y[sample] - predict(draw.x[sample])) ** 2), rtol=1e-11)
    draw.assert_exhausted()


@question("estimate_risk", points=0.5)
def test_large_samples(student):
    """In a large sample every point is drawn, and each counts the same."""
    model, draw = LinearModel(-0.5, 1.0), PointSource(LARGE_N, 0)
    assert_estimate(student, model, PointSource(12, 0))
    assert_estimate(student, lambda x: 1 - x / 2, draw)
    # One callback for each point is right too, but would take too long on the larger samples.
    if model.calls < 8 and draw.calls < 25:
        for n_samples, seed in ((1000, 1), (100_003, 2)):
            assert_estimate(student, lambda x: 1 - x / 2, PointSource(n_samples, seed))


def draw_years(n, calendar, seed):
    """Return n distinct, unevenly spaced years: shuffled, ascending or descending, depending on `seed`."""
    first, unit = calendar
    if n > cases.MAX_LITERAL_SIZE:
        return from_expression(f"{float(first)} + {unit} * np.random.default_rng({seed}).permutation({2 * n})[:{n}]")
    steps = default_rng(seed).permutation(2 * n)[:n]
    steps = {1: np.sort(steps), 2: np.sort(steps)[::-1]}.get(seed % 8, steps)
    return float(first) + unit * steps


def assert_split(student, reference, name, years, setting):
    train, val = as_items(getattr(student, name)(years, setting), 2)
    train, val = as_indices(train, what="train"), as_indices(val, what="val")
    assert_partition([train, val], len(years), "train and val")
    actual, expected = np.sort(years[val]), np.sort(years[getattr(reference, name)(years, setting)[1]])
    assert np.array_equal(actual, expected), f"holds out the years {brief(actual)}\nexpected {brief(expected)}"


@question("extrapolation_split", points=1)
@given(n=st.integers(2, 9), calendar=calendars, way=st.sampled_from([0, 0.5, 0.875]), seed=seeds)
def test_any_years_and_cut(student, reference, n, calendar, way, seed):
    """It splits any years at any point, whether or not that is one of them."""
    years = draw_years(n, calendar, seed)
    before, after = np.sort(years)[default_rng(seed).integers(n - 1) :][:2]
    assert_split(student, reference, "extrapolation_split", years, float(before + way * (after - before)))


@question("extrapolation_split", points=0.5)
def test_cuts_at_the_edges(student, reference):
    """Either part may be a single year or a great many, and the cut may be 0 or a hair before a year."""
    short_years, long_years = np.array([4.0, -4.0, 0.0, 8.0, -0.5, 0.5]), draw_years(LARGE_N, (0, 1), 0)
    for years, last in (
        (long_years, 900),
        (short_years, -4),
        (short_years, 0),
        (short_years, 7),
        (short_years, -0.75),
        (short_years + 2000, 2004 - 1e-10),
    ):
        assert_split(student, reference, "extrapolation_split", years, last)


@question("interpolation_split", points=1)
def test_every_size_and_step(student, reference):
    """It is right for every step, whether or not the latest year falls on one."""
    for n in range(4, 12):
        for step in range(2, n - 1):
            assert_split(student, reference, "interpolation_split", draw_years(n, (1896, 4), n + step), step)


@question("interpolation_split", points=1)
@reduced_examples
@given(n=st.integers(4, 40), calendar=calendars, seed=seeds)
@example(n=9, calendar=(2000, 2**-30), seed=0)
@example(n=9, calendar=(-12, 2), seed=0)
@example(n=LARGE_N, calendar=(0, 1), seed=0)
@example(n=301, calendar=(0, 1), seed=148)
def test_only_the_ranks_matter(student, reference, n, calendar, seed):
    """Only the years' ranks matter, not their values or the gaps between them."""
    step = 2 + seed % (n // 2 - 1)
    assert_split(student, reference, "interpolation_split", draw_years(n, calendar, seed), step)


def make_holdout_strategy(unused_rows):
    sizes = st.integers(1, 5), st.integers(0, 6), st.integers(1, 6)
    return st.builds(cases.draw_holdout_case, *sizes, unused_rows, data_profiles, seeds)


@question("holdout_risk", points=1)
@reduced_examples
@given(case=make_holdout_strategy(st.just(0)))
@example(case=cases.draw_holdout_case(1, 0, 1, 0, PLAIN, 0))
@example(case=cases.draw_holdout_case(2, 2, 3, 0, TINY, 0))
@example(case=cases.draw_holdout_case(2, 2, 3, 0, TINY_WEIGHTS, 0))
def test_any_features_held_out(student, reference, case):
    """It is right for any features, with or without a constant column."""
    assert_agrees(student, reference, "holdout_risk", case)


@question("holdout_risk", points=0.5)
@settings(max_examples=15)
@given(case=make_holdout_strategy(st.integers(-3, 4)))
@example(case=cases.draw_holdout_case(2, 2, 2, 2, PLAIN, 0))
@example(case=cases.draw_holdout_case(2, 3, 3, -2, PLAIN, 0))
def test_parts_are_used_as_given(student, reference, case):
    """Rows may be in neither part, or in both."""
    assert_agrees(student, reference, "holdout_risk", case)


@cache
def make_hard_cases(name):
    """Return fits that are large, wide or less well conditioned. The last is small, since it is called twice."""
    rows, marathon, pair = np.arange(30), cases.make_marathon_data(5), cases.make_two_feature_data()
    large_data = cases.draw_data(2 * LARGE_N, 14, *PLAIN, default_rng(0))
    match name:
        case "holdout_risk":
            return [
                cases.make_holdout_case(*marathon, rows[:19], rows[19:]),
                cases.make_holdout_case(*large_data, np.arange(1, 2 * LARGE_N, 2), np.arange(0, 2 * LARGE_N, 2)),
                cases.shrink_second_feature(cases.make_holdout_case(*pair, rows[:5], rows[5:8])),
            ]
        case "loo_risk":
            high_leverage_designs = (
                np.column_stack([np.ones(5), [-near, 0, near, 3 * near, 1]]) for near in (1e-2, 2e-5)
            )
            return [
                *(cases.make_loo_case(Phi, np.array([1.0, 3.0, 2.0, 5.0, 4.0])) for Phi in high_leverage_designs),
                cases.make_loo_case(*marathon),
                cases.draw_loo_case(14, 10, PLAIN, 0),
                cases.draw_loo_case(2, LARGE_LOO_N, PLAIN, 0),
                cases.shrink_second_feature(cases.make_loo_case(*pair)),
            ]
        case "kfold_risk":
            return [
                cases.make_kfold_case(*marathon, rows % 7),
                cases.draw_kfold_case(14, 3, 1601, PLAIN, 1),
                cases.draw_kfold_case(1, 130, 20, PLAIN, 1),
                cases.shrink_second_feature(cases.make_kfold_case(*pair, rows[:8] % 3)),
            ]
    (Phi, y, phi_new, pace), tolerance = cases.shrink_second_feature(
        cases.make_win_case(*pair, np.array([1.0, 2.0]), 0.5)
    )
    return [
        cases.make_win_case(*marathon, marathon[0][10], 1.3),
        cases.make_win_case(*large_data, draw_values(14, 1, default_rng(1)), -1.0),
        cases.Case((Phi, y, phi_new * [1, cases.SMALL_FEATURE_SCALE], pace), tolerance),
    ]


@question("holdout_risk", points=0.5)
def test_hard_holdout_fits(student, reference):
    """It stays accurate with many points, many features, or features of very different sizes."""
    assert_agrees(student, reference, "holdout_risk", *make_hard_cases("holdout_risk"))


@question("loo_risk", points=1.5)
@reduced_examples
@given(case=st.builds(cases.draw_loo_case, st.integers(1, 5), st.integers(0, 8), data_profiles, seeds))
@example(case=cases.draw_loo_case(1, 0, PLAIN, 0))
@example(case=cases.draw_loo_case(2, 4, ("repeats", 1, 1), 0))
@example(case=cases.draw_loo_case(2, 2, TINY, 0))
@example(case=cases.draw_loo_case(2, 2, TINY_WEIGHTS, 0))
def test_the_hat_matrix_identity(student, reference, case):
    """For any features, it agrees with the hat-matrix identity."""
    assert_agrees(student, reference, "loo_risk", case)


@question("loo_risk", points=1)
def test_hard_leave_one_out_fits(student, reference):
    """It stays accurate with a point far from the rest, many points, or features of very different sizes."""
    assert_agrees(student, reference, "loo_risk", *make_hard_cases("loo_risk"))


@question("kfold_risk", points=1)
@reduced_examples
@given(
    case=st.builds(cases.draw_kfold_case, st.integers(1, 4), st.integers(2, 6), st.integers(0, 9), data_profiles, seeds)
)
@example(case=cases.draw_kfold_case(1, 2, 0, PLAIN, 1))
@example(case=cases.draw_kfold_case(2, 3, 4, TINY, 1))
@example(case=cases.draw_kfold_case(2, 3, 4, TINY_WEIGHTS, 1))
def test_any_folds(student, reference, case):
    """It is right for any features, and folds of any sizes in any order."""
    assert_agrees(student, reference, "kfold_risk", case)


@question("kfold_risk", points=0.5)
@settings(max_examples=10)
@given(case=st.builds(cases.draw_loo_case, st.integers(1, 3), st.integers(0, 12), data_profiles, seeds))
@example(case=cases.draw_loo_case(2, 9, PLAIN, 0))
def test_n_folds_are_leave_one_out(student, reference, case):
    """For any features, n folds give the leave-one-out risk."""
    Phi, y = case.arguments
    risk = student.kfold_risk(Phi, y, np.roll(np.arange(len(y)), 1))
    assert_close(risk, reference.loo_risk(Phi, y), rtol=0, atol=case.tolerance)


@question("kfold_risk", points=0.5)
def test_hard_kfold_fits(student, reference):
    """It stays accurate with many points, many folds, or features of very different sizes."""
    assert_agrees(student, reference, "kfold_risk", *make_hard_cases("kfold_risk"))
    # Two folds with the very same risk, which both count.
    assert_close(student.kfold_risk(np.ones((3, 1)), np.array([0.0, 0.0, 4.0]), np.arange(3)), 8)


def assert_parts(student, reference, predictions, truth):
    # Either part may be found as a difference of mean squares.
    tolerance = ROUNDING_ERROR * (np.mean(predictions**2) + np.mean(truth**2))
    actual = as_items(student.bias_variance(predictions, truth), 2)
    expected = reference.bias_variance(predictions, truth)
    for part, expected_part, name in zip(actual, expected, ("bias_squared", "variance"), strict=True):
        assert_close(part, expected_part, name, rtol=1e-12, atol=tolerance)


@question("bias_variance", points=1)
@reduced_examples
@given(n_models=st.integers(2, 6), n_points=st.integers(1, 6), scale=scales, seed=seeds)
@example(n_models=3, n_points=3, scale=1e-9, seed=0)
@example(n_models=2, n_points=1, scale=1e7, seed=0)
def test_any_models(student, reference, n_models, n_points, scale, seed):
    """Both parts are right for any number of models and points."""
    table = draw_values((n_models + 1, n_points), scale, default_rng(seed))
    assert_parts(student, reference, table[1:], table[0])


@question("bias_variance", points=0.5)
def test_extreme_models(student, reference):
    """One model has no variance, models that are right on average have no bias, and all models count."""
    truth, rng = np.array([1.0, 0.0, -4.0]), default_rng(0)
    for n_models, n_points in ((LARGE_N, 3), (3, LARGE_N)):
        assert_parts(student, reference, draw_values((n_models, n_points), 1, rng), draw_values(n_points, 1, rng))
    for offsets in ([2.0], [-1.5, 1.5], [3.0, 3.0, 0.0], [0.0, 0.0], [1000.1, 1000.3]):
        assert_parts(student, reference, truth + np.array(offsets)[:, None], truth)


@question("win_probability", points=1)
@reduced_examples
@given(
    case=st.builds(cases.draw_win_case, st.integers(1, 4), st.integers(0, 8), st.floats(-3, 3), data_profiles, seeds)
)
@example(case=cases.draw_win_case(1, 0, 0.7, PLAIN, 0))
@example(case=cases.draw_win_case(2, 2, -1.2, TINY, 0))
@example(case=cases.draw_win_case(2, 2, -1.2, TINY_WEIGHTS, 0))
def test_any_fit_and_pace(student, reference, case):
    """It is right for any features, and paces on either side of the prediction."""
    assert_agrees(student, reference, "win_probability", case, atol=PROBABILITY_TOLERANCE)


@question("win_probability", points=0.5)
def test_the_whole_bell_curve(student, reference):
    """The chance is unrounded, and right far into both tails."""
    Phi, y, phi_new = np.ones((2, 1)), np.array([-1.0, 1.0]), np.ones(1)  # mean 0, standard deviation 1
    probabilities = []
    for pace in (0.3, -0.9, 1.7, 0.0, 0.01, 3.1, -3.1, 4.1, -4.1, 5.05, -5.05, 9.0, -9.0, 50.0, -50.0):
        probabilities.append(as_number(student.win_probability(Phi, y, phi_new, pace)))
        assert_close(
            probabilities[-1], reference.win_probability(Phi, y, phi_new, pace), rtol=0, atol=PROBABILITY_TOLERANCE
        )
    assert not all(
        probability in (round(probability, 12), float(np.float32(probability))) for probability in probabilities[:3]
    ), "returns chances that have been rounded, or cut to single precision."


@question("win_probability", points=0.5)
def test_hard_win_fits(student, reference):
    """It stays accurate with many points, many features, or features of very different sizes."""
    assert_agrees(
        student, reference, "win_probability", *make_hard_cases("win_probability"), atol=PROBABILITY_TOLERANCE
    )
