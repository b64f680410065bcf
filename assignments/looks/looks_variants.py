"""Identifies a variant's degree and training subset from its scores."""

from typing import NamedTuple

import numpy as np

from autograder.checks import as_array, as_items
from autograder.checks.chance import assert_frequencies


class Fits(NamedTuple):
    """Every variant that a training set allows, one in each row. All are equally likely."""

    degrees: np.ndarray
    subsets: np.ndarray  # True for the points that are used
    scores: np.ndarray  # on test and on fresh
    tolerances: np.ndarray  # same shape as scores


def as_scores(value, n_variants):
    test_rmse, true_rmse = as_items(value, 2)
    return np.column_stack(
        [as_array(test_rmse, (n_variants,), "test_rmse"), as_array(true_rmse, (n_variants,), "true_rmse")]
    )


def as_tables(value, n_trials, looks):
    reported, true = as_items(value, 2)
    shape = n_trials, len(looks)
    return as_array(reported, shape, "reported"), as_array(true, shape, "true")


def identify_fits(scores, fits):
    """Return the row of `fits` that matches each row of `scores`."""
    on_test, on_fresh = (
        np.abs(scores[:, [column]] - fits.scores[:, column]) <= fits.tolerances[:, column] for column in (0, 1)
    )
    on_both = on_test & on_fresh
    for variant in np.flatnonzero(~on_both.any(axis=1))[:1]:
        description = f"gives variant {variant} the scores {scores[variant, 0]:.10g} and {scores[variant, 1]:.10g}"
        assert not (on_test[variant].any() and on_fresh[variant].any()), (
            f"{description}, which belong to two different fits. Each variant is fitted once."
        )
        raise AssertionError(
            f"{description}.\nThey are not the RMSE on test and on fresh of any least-squares fit of degree 1 to"
            f" {fits.degrees.max()} to {fits.subsets[0].sum()} different training points."
        )
    return on_both.argmax(axis=1)


def assert_uniform(chosen, fits, subject="a variant"):
    """Assert that the row indices in `chosen` are uniformly distributed over `fits`."""
    n, degrees = len(chosen), fits.degrees.max()
    counts = np.bincount(chosen, minlength=len(fits.degrees))
    by_degree = np.bincount(fits.degrees - 1, counts)
    assert_frequencies(by_degree, n, 1 / degrees, lambda i: f"gives {subject} degree {i + 1}")
    cumulative_probabilities = np.arange(1, degrees + 1) / degrees
    assert_frequencies(
        by_degree.cumsum(), n, cumulative_probabilities, lambda i: f"gives {subject} degree {i + 1} or less"
    )
    assert_frequencies(
        counts @ fits.subsets, n, fits.subsets[0].mean(), lambda i: f"fits {subject} to training point {i}"
    )
    assert_frequencies(
        counts,
        n,
        1 / len(counts),
        lambda i: f"gives {subject} degree {fits.degrees[i]} and the points {np.flatnonzero(fits.subsets[i])}",
    )
