"""The hidden checks. Large samples go through `repeat`, whose calls are not made a second time."""

from functools import cache
from typing import NamedTuple

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from looks_oracle import draw_permutations, enumerate_fits, find_lines, make_design_matrix, simulate_trials
from looks_variants import Fits, as_scores, as_tables, assert_uniform, identify_fits
from numpy.random import default_rng

from autograder.checks import as_items, assert_close, from_expression, question, repeat
from autograder.checks.chance import assert_frequencies

MAX_CONDITION_NUMBER = 1e5  # its square leaves the normal equations six digits
MAX_LITERAL_SIZE = 100  # a larger input comes from an expression, which a failing call shows in its place
WIDE_SPAN = (-3e6, 3e6)  # a line over it has a condition number above 1e6, which detects a cut-off on singular values
QUANTILE_LEVELS = np.array([0.002, 0.01, 0.03, 0.07, 0.15, 0.25, 0.35, 0.5, 0.65, 0.75, 0.85, 0.93, 0.97, 0.99, 0.998])
LAGS = np.array([*range(1, 33), 50, 64, 100, 128, 200, 250, 256, 500, 512, 1000, 1024])

seeds = st.integers(0, 10**6)
spans = st.sampled_from([(-1, 1), (0, 1), (-2, 3), (1, 4), (-0.01, 0.01), (0, 20)])
# Small scales detect rounding and stabilising constants. Large scales detect clipping.
scales = st.sampled_from([1, 1e-9, 100, 1e7])


class Problem(NamedTuple):
    data: tuple  # train, test and fresh
    max_degree: int
    subset_size: int
    fits: Fits


def draw_points(n, span, scale, rng):
    """Return n unevenly spaced, shuffled points that lie on no low-degree polynomial."""
    if n > MAX_LITERAL_SIZE:
        x = from_expression(f"np.random.default_rng({rng.integers(1000)}).uniform({span[0]:g}, {span[1]:g}, {n})")
        return x, from_expression(f"np.random.default_rng({rng.integers(1000)}).normal({0.5 * scale}, {scale}, {n})")
    x = span[0] + (span[1] - span[0]) * (rng.permutation(n) + rng.uniform(0.3, 0.7, n)) / n
    return x.round(4), rng.normal(50, 100, n).round() / (100 / scale)


@cache
def make_problem(max_degree, extra_points, unused_points, sizes=(2, 3), span=(-1, 1), scale=1, repeats=False, seed=0):
    """Return well-conditioned fits whose subsets have `extra_points` more points than weights, and omit the rest."""
    rng, subset_size = default_rng(seed), max_degree + 1 + extra_points
    x, y = draw_points(subset_size + unused_points, span, scale, rng)
    if repeats and extra_points:
        x[1] = x[0]
    windows = np.lib.stride_tricks.sliding_window_view(np.sort(x), subset_size)
    if (
        max_degree > 1
        and max(np.linalg.cond(make_design_matrix(run, max_degree)) for run in windows) > MAX_CONDITION_NUMBER
    ):
        return make_problem(max_degree - 1, extra_points, unused_points, sizes, span, scale, repeats, seed)
    wider = 1.2 * span[0] - 0.2 * span[1], 1.2 * span[1] - 0.2 * span[0]
    data = (x, y), *(draw_points(n, wider, scale, rng) for n in sizes)
    return Problem(data, max_degree, subset_size, enumerate_fits(*data, max_degree, subset_size))


def sample_variants(student, fit, n_variants, seed, calls=1):
    """Return each variant's row in `fit.fits`, with shape (calls, n_variants)."""
    arguments = *fit.data, n_variants, fit.max_degree, fit.subset_size, default_rng(seed)
    runs = repeat(calls, student.score_variants, *arguments)
    return identify_fits(np.concatenate([as_scores(run, n_variants) for run in runs]), fit.fits).reshape(calls, -1)


@question("score_variants", points=2)
@settings(max_examples=40)
@given(
    fit=st.builds(
        make_problem,
        st.integers(1, 6),
        st.integers(0, 3),
        st.integers(0, 2),
        st.tuples(st.integers(1, 4), st.integers(1, 4)),
        spans,
        scales,
        st.booleans(),
        seeds,
    ),
    n_variants=st.integers(1, 12),
    seed=seeds,
)
@example(fit=make_problem(1, 0, 0, (1, 1)), n_variants=1, seed=0)
@example(fit=make_problem(2, 1, 1, (3, 3), scale=1e-9, repeats=True), n_variants=12, seed=0)
@example(fit=make_problem(2, 0, 1, span=(-0.01, 0.01), scale=1e7), n_variants=12, seed=0)
@example(fit=make_problem(9, 3, 1), n_variants=40, seed=0)
@example(fit=make_problem(2, 300, 1, (1103, 5003)), n_variants=4, seed=0)
@example(fit=make_problem(1, 4, 0, span=WIDE_SPAN, seed=1), n_variants=2, seed=0)
def test_each_variant_is_a_fit(student, fit, n_variants, seed):
    """For any data, each pair of scores is that of one least-squares fit to subset_size training points."""
    scores = student.score_variants(*fit.data, n_variants, fit.max_degree, fit.subset_size, default_rng(seed))
    identify_fits(as_scores(scores, n_variants), fit.fits)


@question("score_variants", points=1.5)
def test_all_variants_are_equally_likely(student, seed):
    """Every degree and every subset is equally likely, whether the subsets are small or hold every point."""
    for fit, n_variants in ((make_problem(9, 3, 0), 400), (make_problem(1, 0, 22), 800), (make_problem(3, 0, 3), 7001)):
        assert_uniform(sample_variants(student, fit, n_variants, seed)[0], fit.fits)


def assert_independent(chosen, fits, lags, step):
    """Assert that draws at each of `lags` coincide as often as independent uniform draws do."""
    degrees, subsets = fits.degrees.max(), (fits.degrees == 1).sum()
    for what, draws, choices in (("degree", chosen // subsets, degrees), ("subset", chosen % subsets, subsets)):
        span = len(draws) - max(lags)
        same = [(draws[:span] == draws[lag : lag + span]).sum() for lag in lags]
        assert_frequencies(
            same,
            draws[:span].size,
            1 / choices,
            lambda i, what=what: f"repeats the {what} of an earlier {step} ({lags[i]} back)",
        )


@question("score_variants", points=1.5)
def test_variants_are_independent(student, seed):
    """Each variant is drawn without regard to the others, in a long run and in short ones."""
    fit = make_problem(5, 1, 1)
    chosen = sample_variants(student, fit, 3500, seed)[0]
    assert_uniform(chosen, fit.fits)
    assert_independent(chosen, fit.fits, LAGS, "variant")
    fit = make_problem(3, 0, 2)
    chosen = sample_variants(student, fit, 3, seed, calls=400)
    # Of 45 ** 3 runs, about one comes twice by chance, and 30 do less than once in 1e30.
    assert len(np.unique(chosen, axis=0)) > 370, "gives the same variants on different calls."
    assert_uniform(chosen[:, 0], fit.fits, "its first variant")
    assert_uniform(chosen[:, -1], fit.fits, "its last variant")
    assert_independent(chosen.T, fit.fits, [1], "variant")
    assert_independent(chosen, fit.fits, [1], "call")


def assert_best(student, reference, test_rmse, true_rmse, looks):
    actual = as_items(student.best_after_looks(test_rmse, true_rmse, looks), 2)
    expected = reference.best_after_looks(test_rmse, true_rmse, looks)
    for scores, expected_scores, name in zip(actual, expected, ("reported", "true"), strict=True):
        assert_close(scores, expected_scores, name, rtol=1e-15)


@question("best_after_looks", points=1)
@given(n=st.integers(1, 12), count=st.integers(1, 6), scale=scales, seed=seeds)
@example(n=1, count=1, scale=1, seed=0)
def test_any_scores_and_looks(student, reference, n, count, scale, seed):
    """It is right for scores of any size, and looks in any order, with gaps and repeats."""
    rng = default_rng(seed)
    test_rmse, true_rmse = (1 + rng.permutation(99)[: 2 * n].reshape(2, n)) / (100 / scale)
    assert_best(student, reference, test_rmse, true_rmse, rng.integers(1, n + 1, count).tolist())


@question("best_after_looks", points=1)
def test_ties_and_near_ties(student, reference):
    """The earliest variant wins a tie, but any lower score wins outright, however late it comes."""
    for test_rmse in ([2, 1, 1, 1], [1, 1, 0, 0, 3], [0, 1, 0], 1 - np.arange(4) * 2.0**-52, [1e30, 1e20, 1e20]):
        n = len(test_rmse)
        for true_rmse in (np.arange(n, dtype=float), np.arange(n, 0.0, -1)):
            assert_best(student, reference, np.array(test_rmse, float), true_rmse, list(range(n, 0, -1)))
    # Sorting is stable by accident on short arrays only.
    for n in (40, 300):
        tied_scores = from_expression(f"np.random.default_rng(0).integers(1, 4, {n}) / 4")
        assert_best(student, reference, tied_scores, np.arange(float(n)), list(range(1, n + 1, n // 40)))
    assert_best(student, reference, np.linspace(2, 1, 1103), np.linspace(1, 2, 1103), [1103, 1, 300])
    assert_best(student, reference, np.ones(2), np.array([3.0, 2.0]), [2, 2, 1, 2])


def assert_same_distribution(actual_statistics, reference_statistics):
    """Assert that each statistic is distributed as in the reference sample, tails included.

    Among the pooled values below a pooled quantile, the number from the student's sample is hypergeometric,
    which Hoeffding showed to obey the binomial's bound.
    """
    for name, sample in actual_statistics.items():
        pooled = np.sort(np.concatenate([sample, reference_statistics[name]]))
        edges = pooled[(QUANTILE_LEVELS * len(pooled)).astype(int)]
        counts, totals = (np.searchsorted(values, edges, side="right") for values in (np.sort(sample), pooled))
        assert_frequencies(
            counts,
            len(sample),
            totals / len(pooled),
            lambda i, name=name, edges=edges: f"makes {name} at most {edges[i]:.3g}",
        )


def compute_statistics(reported, true, looks):
    def compute_ratio(first, second):
        return (first / second).round(6)

    statistics = {}
    for column, m in enumerate(looks):
        after = f"after {m} look{'s' * (m > 1)}"
        statistics[f"true / reported {after}"] = compute_ratio(true[:, column], reported[:, column])
        for name, scores in (("reported", reported[:, column]), ("true", true[:, column])):
            statistics[f"the {name} score {after}"] = scores
            pairs = np.sort(scores.reshape(-1, 2))
            statistics[f"the ratio between two successive trials' {name} scores {after}"] = compute_ratio(*pairs.T)
    for name, scores in (("reported", reported), ("true", true)) if len(looks) > 1 else ():
        pairs = scores[:, [np.argmax(looks), np.argmin(looks)]]
        statistics[f"the {name} score after {max(looks)} looks over that after {min(looks)}"] = compute_ratio(*pairs.T)
        statistics[f"the smaller over the larger of a trial's two {name} scores"] = compute_ratio(*np.sort(pairs).T)
    return dict(sorted(statistics.items(), key=lambda item: len(item[0])))  # the simplest statistic first


@cache
def compute_reference_statistics(looks, n_trials, noise, n_fresh, seed):
    """The sample is independent of whatever an answer draws from `default_rng(seed)` or spawns from it."""
    return compute_statistics(*simulate_trials(looks, 8 * n_trials, noise, n_fresh, default_rng([seed, 1])), looks)


def run_trials(student, looks, n_trials, noise, n_fresh, seed, calls=1):
    runs = repeat(calls, student.simulate_looks, list(looks), n_trials, noise, n_fresh, default_rng(seed))
    reported, true = np.concatenate([as_tables(run, n_trials, looks) for run in runs], axis=1)
    assert (reported > 0).all() and (true > 0).all(), "returned a score of 0 or less, but no fit is perfect."
    return reported, true


def assert_trials(student, looks, n_trials, noise, n_fresh, seed, calls=1):
    """Assert that the trials match the reference distribution, and return the reported scores."""
    reported, true = run_trials(student, looks, n_trials, noise, n_fresh, seed, calls)
    reference_statistics = compute_reference_statistics(looks, calls * n_trials, noise, n_fresh, seed)
    assert_same_distribution(compute_statistics(reported, true, looks), reference_statistics)
    for name, scores in (("reported", reported[:, 0]), ("true", true[:, 0])):
        assert len(np.unique(scores)) > 0.95 * len(scores), f"repeats {name} scores: is something reused?"
        assert (scores == scores.round(10)).mean() < 0.5 and (scores == np.float32(scores)).mean() < 0.5, (
            f"returned {name} scores that have been rounded, or cut to single precision."
        )
    return reported


def compute_spacing_statistics(test):
    """Return statistics of sets of grid points that are invariant under reflection."""
    test = np.sort(test)
    return {
        "the distance from a test point to the nearer end of the grid": np.minimum(test[:, 0], 19 - test[:, -1]),
        "the width of the test set, in grid steps,": test[:, -1] - test[:, 0],
        "the number of neighbouring test points": (np.diff(test) == 1).sum(axis=1),
        "the widest gap between test points": np.diff(test).max(axis=1),
        "the excess of test points in one half of the grid": np.abs((test < 10).sum(axis=1) - 3),
    }


def assert_fresh_samples(student, n_fresh, seed):
    """A known line's true score, squared, is a mean of n_fresh independent losses, and so nearly Gaussian."""
    reported, true = run_trials(student, (1,), 300, 0.0, n_fresh, seed)
    is_line, weights, _ = find_lines(reported[:, 0])
    x = (np.arange(1000) + 0.5) / 1000
    losses = (weights @ make_design_matrix(x, 1).T - np.sin(2 * np.pi * x)) ** 2
    z = (true[is_line, 0] ** 2 - losses.mean(axis=1)) / losses.std(axis=1) * n_fresh**0.5
    where = "two standard errors below", "within a quarter of a standard error of", "two standard errors above"
    assert_frequencies(
        [(z < -2).sum(), (np.abs(z) < 0.25).sum(), (z > 2).sum()],
        max(len(z), 1),
        [0.023, 0.197, 0.024],
        lambda i: f"puts a line's true score {where[i]} what n_fresh independent uniform points give on average",
    )


@question("simulate_looks", points=1.5)
def test_noise_free_trials(student, seed):
    """Without noise, the scores are exactly those of fits to 11 of the 20 points, tested on a random 6 others."""
    reported = assert_trials(student, (1,), 2500, 0.0, 1, seed)
    is_line, _, test = find_lines(reported[:, 0])
    assert_frequencies(
        is_line.sum(),
        len(is_line),
        1 / 5,
        lambda: "reports the exact score of a line, fitted to 11 of the 20 grid points and tested on 6 others,",
    )
    assert_same_distribution(
        compute_spacing_statistics(test),
        compute_spacing_statistics(draw_permutations((4000, 20), default_rng([seed, 2]))[:, :6]),
    )
    assert_fresh_samples(student, 2500, seed + 1)


@question("simulate_looks", points=2)
def test_noise_in_every_trial(student, seed):
    """Each trial has new Gaussian noise of the given size, on its 20 points and on its n_fresh fresh ones."""
    assert_trials(student, (1,), 3500, 30.0, 1, seed)
    assert_trials(student, (1,), 1000, 3.0, 130, seed + 1)
    assert_trials(student, (1,), 1, 0.01, 3, seed + 2, calls=200)


@question("simulate_looks", points=1.5)
def test_one_run_in_every_trial(student, seed):
    """All the variants of a trial share its split and its data, however many looks there are."""
    assert_trials(student, (6, 1), 900, 2.0, 1, seed)
    assert_trials(student, (1, 4), 250, 0.0, 2, seed + 1)
    reported, _ = run_trials(student, (100, 400), 18, 0.2, 5, seed + 2)
    # A trial allows 5 * 364 variants, each as likely as the next to be drawn.
    worse = np.arange(1820, 0, -1) / 1820
    probability = (worse**100 - (worse - 1 / 1820) ** 100) @ (1 - worse**300)
    improved = reported[:, 1] < reported[:, 0] * (1 - 1e-6)
    assert_frequencies(improved.sum(), 18, probability, lambda: "does better with 400 looks than with 100")
