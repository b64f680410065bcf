"""Statistical tests that splits are uniformly random. In a table, entry (draw, i) is the part that contains index i."""

import math
from functools import cache
from itertools import permutations

import numpy as np
from numpy.random import default_rng
from split_checks import assert_uniform_membership

from autograder.checks.chance import assert_frequencies, surprise

CHERNOFF_PARAMETERS = np.outer([-1, 1], np.geomspace(0.01, 10, 40)).ravel()  # tried in Chernoff's bound


def canonicalize_folds(folds):
    """Label each fold by its smallest index, because the order of folds is unspecified."""
    return (folds[:, :, None] == folds[:, None, :]).argmax(axis=2)


@cache
def enumerate_splits(sizes):
    return np.array(sorted(set(permutations(np.repeat(range(len(sizes)), sizes).tolist()))))


@cache
def enumerate_fold_assignments(n, k):
    sizes = tuple(np.bincount(np.arange(n) % k))
    return np.unique(canonicalize_folds(enumerate_splits(sizes)), axis=0)


def list_parts(row):
    return [np.flatnonzero(row == part) for part in np.unique(row)]


def assert_all_equally_likely(table, outcomes):
    """For a small n: assert that all `outcomes` are equally frequent, and that consecutive draws are independent."""

    def describe_event(index):
        return "makes the split " + " | ".join(str(part.tolist()) for part in list_parts(outcomes[index]))

    is_outcome = (table[:, None] == outcomes).all(axis=2)
    assert_frequencies(is_outcome.sum(axis=0), len(table), 1 / len(outcomes), describe_event)
    repeats = (table[0::2] == table[1::2]).all(axis=1)
    assert_frequencies(repeats.sum(), len(repeats), 1 / len(outcomes), lambda: "repeats the split before")


def choose_fold(folds, largest):
    """Choose at random among the largest or the smallest folds, so that the result is a uniformly random subset."""
    sizes = np.array([np.bincount(row) for row in folds])
    picked = ((sizes if largest else -sizes) + default_rng(0).random(sizes.shape)).argmax(axis=1)
    return folds == picked[:, None]


def assert_random_subsets(is_member, name):
    """For a large n: the rows are independent, uniformly random subsets of one size.

    Counts pooled over a row's indices, or over disjoint pairs of them, are negatively associated, so they
    obey the binomial's bound.
    """
    assert_uniform_membership(is_member, name)
    _assert_uniform_windows(is_member, name)
    _assert_uniform_pairs(is_member, name)
    _assert_hypergeometric_counts(is_member, name)
    _assert_independent_draws(is_member, name)


def _assert_uniform_windows(is_member, name):
    n = is_member.shape[1]
    for width in (n // 2, n // 4, n // 16):
        starts = np.linspace(0, n - width, 2 * (n // width) - 1).astype(int)
        assert_frequencies(
            [is_member[:, start : start + width].sum() for start in starts],
            len(is_member) * width,
            is_member[0].mean(),
            lambda i, starts=starts, width=width: (
                f"puts an index from {starts[i]} to {starts[i] + width - 1} in {name}"
            ),
        )


def _assert_uniform_pairs(is_member, name):
    (draws, n), size = is_member.shape, is_member[0].sum()
    probability = size * (size - 1) / (n * (n - 1))
    for gap in (1, 2, n // 2):
        pairs = is_member[:, : n - n % (2 * gap)].reshape(draws, -1, 2, gap)
        both = pairs[:, :, 0] & pairs[:, :, 1]
        assert_frequencies(
            both.sum(), both.size, probability, lambda gap=gap: f"puts both index i and i + {gap} in {name}"
        )
    if n < 100:
        first, second = np.triu_indices(n, 1)
        together = (is_member[:, first] & is_member[:, second]).sum(axis=0)
        assert_frequencies(
            together, draws, probability, lambda i: f"puts both index {first[i]} and {second[i]} in {name}"
        )


def _assert_hypergeometric_counts(is_member, name):
    """Assert that a region's count has hypergeometric dispersion. Stratifying lowers it, and clustering raises it."""
    (draws, n), size = is_member.shape, int(is_member[0].sum())
    # Swapping each index with any other, a common attempt at a shuffle, is most biased in the top third.
    for region_name, region in (
        ("the lower half of the indices", is_member[:, : n // 2]),
        ("the odd indices", is_member[:, 1::2]),
        ("the top third of the indices", is_member[:, -(n // 3) :]),
    ):
        distances, expected_deviation, log_moments = _compute_deviation_moments(n, size, region.shape[1])
        actual_deviation = distances[region.sum(axis=1)].mean()
        assert draws * (log_moments - CHERNOFF_PARAMETERS * actual_deviation).min() > -surprise(1), (
            f"misses the fair share of {region_name} in {name} by {actual_deviation:.1f} on average;"
            f" by chance it would be {expected_deviation:.1f}."
        )


@cache
def _compute_deviation_moments(n, size, width):
    """Return a hypergeometric count's absolute deviations from its mean, their expectation and their log moments."""
    log_factorials = np.array([math.lgamma(i + 1) for i in range(n + 1)])
    counts = np.arange(size + 1)
    cells = np.array([counts, width - counts, size - counts, n - width - size + counts])
    logs = np.where((cells >= 0).all(axis=0), -log_factorials[np.abs(cells)].sum(axis=0), -np.inf)
    logs -= np.logaddexp.reduce(logs)
    distances = np.abs(counts - size * width / n)
    return (
        distances,
        np.exp(logs) @ distances,
        np.logaddexp.reduce(logs + np.outer(CHERNOFF_PARAMETERS, distances), axis=1),
    )


def _assert_independent_draws(is_member, name):
    is_retained = is_member[1::2][is_member[0::2]]
    assert_frequencies(
        is_retained.sum(), is_retained.size, is_member[0].mean(), lambda: f"keeps an index in {name} for the next split"
    )
    # With a billion outcomes or more, a few repeats are all that even a derived generator's seed explains.
    distinct = len({row.tobytes() for row in is_member})
    assert distinct >= len(is_member) - 5, f"makes only {distinct} different splits in {len(is_member)} draws."
