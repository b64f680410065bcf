"""Test oracles: every fit to a small training set, and a vectorized simulation."""

from functools import cache
from itertools import combinations

import numpy as np
from looks_variants import Fits

from autograder.checks.tolerance import EPSILON, SAFETY, fit_tolerance

GRID = np.linspace(0, 1, 20)
SINE_VALUES = np.sin(2 * np.pi * GRID)
# The `fit_tolerance` bound on a prediction, for the worst-conditioned line through 11 grid points.
LINE_TOLERANCE = 1e-11


def make_design_matrix(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def enumerate_fits(train, test, fresh, max_degree, subset_size):
    x, y = train
    subsets = np.array(list(combinations(range(len(x)), subset_size)))
    scores, tolerances = [], []
    for degree in range(1, max_degree + 1):
        designs = make_design_matrix(x, degree)[subsets]
        weights = (np.linalg.pinv(designs) @ y[subsets, None])[..., 0]
        # Columns of unequal size cost some methods accuracy, but large weights on small ones do no harm.
        worst = designs[np.linalg.cond(designs).argmax()]
        column_norms = np.linalg.norm(worst, axis=0)
        error_bound = (
            fit_tolerance(worst / column_norms, y)
            * max(np.linalg.cond(worst) / np.linalg.cond(worst / column_norms), 1) ** 2
        )
        for x_new, y_new in (test, fresh):
            features = make_design_matrix(x_new, degree)
            scores.append(np.sqrt(np.mean((weights @ features.T - y_new) ** 2, axis=1)))
            tolerances.append(
                error_bound * np.abs(features / column_norms).sum(axis=1).max() + SAFETY * EPSILON * scores[-1]
            )
    used = np.zeros((len(subsets), len(x)), bool)
    np.put_along_axis(used, subsets, True, axis=1)
    return Fits(
        np.repeat(np.arange(1, max_degree + 1), len(subsets)),
        np.tile(used, (max_degree, 1)),
        *(np.column_stack([np.ravel(parts[0::2]), np.ravel(parts[1::2])]) for parts in (scores, tolerances)),
    )


def draw_permutations(shape, rng):
    """Return independent permutations along the last axis."""
    return rng.random(shape).argsort(axis=-1)


def score_all_variants(x, y, test, train, x_fresh, y_fresh, degrees, subset_indices):
    """Return both scores of every variant. `subset_indices` index `train`; all but `x` have a row for each trial."""
    basis = np.polynomial.legendre.legvander(2 * x - 1, 5)  # well conditioned, unlike plain powers
    used = np.zeros((*degrees.shape, len(x)))
    np.put_along_axis(used, np.take_along_axis(train[:, None], subset_indices, axis=-1), 1, axis=-1)
    kept = np.arange(6) <= degrees[..., None]
    products = (used.reshape(-1, len(x)) @ (basis[:, :, None] * basis[:, None]).reshape(-1, 36)).reshape(
        *degrees.shape, 6, 6
    )
    products = np.where(kept[..., None] & kept[..., None, :], products, np.eye(6))
    weights = np.linalg.solve(products, ((used * y[:, None]) @ basis * kept)[..., None])[..., 0]
    fresh_basis = np.polynomial.legendre.legvander(2 * x_fresh - 1, 5)
    sets = (basis[test], np.take_along_axis(y, test, axis=1)), (fresh_basis, y_fresh)
    return [np.sqrt(np.mean((weights @ a.swapaxes(1, 2) - b[:, None]) ** 2, axis=-1)) for a, b in sets]


def select_best_scores(test_rmse, true_rmse, looks):
    kept = np.column_stack([test_rmse[:, :m].argmin(axis=1) for m in looks])
    return np.take_along_axis(test_rmse, kept, axis=1), np.take_along_axis(true_rmse, kept, axis=1)


def simulate_trials(looks, n_trials, noise, n_fresh, rng, **changes):
    """Vectorized simulate_looks. Each of `changes` computes a wrong value for an argument of `score_all_variants`."""
    order, x_fresh = draw_permutations((n_trials, 20), rng), rng.random((n_trials, n_fresh))
    parts = {
        "x": GRID,
        "y": SINE_VALUES + rng.normal(0, noise, order.shape),
        "test": order[:, :6],
        "train": order[:, 6:],
        "x_fresh": x_fresh,
        "y_fresh": np.sin(2 * np.pi * x_fresh) + rng.normal(0, noise, x_fresh.shape),
        "degrees": rng.integers(1, 6, (n_trials, max(looks))),
        "subset_indices": draw_permutations((n_trials, max(looks), 14), rng)[..., :11],
    }
    parts |= {name: change(parts) for name, change in changes.items()}
    return select_best_scores(*score_all_variants(**parts), looks)


@cache
def _enumerate_lines():
    """For each set of 11 grid points, up to reflection: its line, the other 9 points, and their squared errors."""
    codes = np.flatnonzero(np.bitwise_count(np.arange(2**20, dtype=np.uint32)) == 11).astype("<u4")
    used = np.unpackbits(codes[:, None].view(np.uint8), axis=1, count=20, bitorder="little")
    used = used[used[:, :10].sum(axis=1) > 5]
    x, y, xx, xy = (used @ np.column_stack([GRID, SINE_VALUES, GRID**2, GRID * SINE_VALUES]) / 11).T[..., None]
    others = np.nonzero(used == 0)[1].reshape(-1, 9)
    slopes = (xy - x * y) / (xx - x * x)
    intercepts = y - slopes * x
    return np.hstack([intercepts, slopes]), others, (intercepts + slopes * GRID[others] - SINE_VALUES[others]) ** 2


def find_lines(scores):
    """Return a mask of the noise-free `scores` that match a line, with its weights and test points up to reflection.

    There are seven million such scores, but few enough that other numbers match once in a thousand.
    """
    weights, others, losses = _enumerate_lines()
    choices = np.array(list(combinations(range(9), 6)))
    bins_per_unit = 2**20  # of mean squared error
    average = np.eye(9)[choices].sum(axis=1).T * (bins_per_unit / 6)
    is_candidate_bin = np.zeros(int(losses.max() * bins_per_unit) + 2, bool)
    for edge in (scores - LINE_TOLERANCE, scores + LINE_TOLERANCE):
        is_candidate_bin[np.minimum(edge**2 * bins_per_unit, len(is_candidate_bin) - 1).astype(int)] = True
    candidate_indices = np.concatenate(
        [
            start * len(choices)
            + np.flatnonzero(is_candidate_bin[(losses[start : start + 1000] @ average).astype(int)])
            for start in range(0, len(losses), 1000)
        ]
    )
    line, choice = np.divmod(candidate_indices, len(choices))
    candidates = np.sqrt(losses[line[:, None], choices[choice]].mean(axis=1))
    order = np.argsort(candidates)
    first, last = (np.searchsorted(candidates[order], scores + side * LINE_TOLERANCE) for side in (-1, 1))
    matches = order[first[last > first]]
    return last > first, weights[line[matches]], others[line[matches, None], choices[choice[matches]]]
