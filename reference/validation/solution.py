"""Reference solution: splitting data, and choosing a model by cross-validation."""

import numpy as np


def holdout_split(n: int, n_test: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Split the indices 0, ..., n - 1 at random into a training set and a test set.

    Return (train, test), two 1-D integer arrays. test has n_test indices, where 1 <= n_test < n, and train
    has all the others. Every such split must be equally likely. The order within a part is up to you.

    >>> train, test = holdout_split(5, 2, np.random.default_rng(0))
    >>> len(train), len(test)
    (3, 2)
    >>> np.sort([*train, *test])
    array([0, 1, 2, 3, 4])
    """
    shuffled = rng.permutation(n)
    return shuffled[n_test:], shuffled[:n_test]


def three_way_split(
    n: int, n_val: int, n_test: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split the indices 0, ..., n - 1 at random into a training, a validation and a test set.

    Return (train, val, test), three 1-D integer arrays that share no index. val has n_val indices, test has
    n_test, and train has all the others; the sizes leave no part empty. Every such split must be equally
    likely. The order within a part is up to you.

    >>> train, val, test = three_way_split(6, 2, 1, np.random.default_rng(0))
    >>> len(train), len(val), len(test)
    (3, 2, 1)
    >>> np.sort([*train, *val, *test])
    array([0, 1, 2, 3, 4, 5])
    """
    rest, test = holdout_split(n, n_test, rng)
    train, val = holdout_split(len(rest), n_val, rng)
    return rest[train], rest[val], test


def random_splits(n: int, n_val: int, n_splits: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Hold out n_val of the indices 0, ..., n - 1 at random, n_splits times over.

    Return a list of n_splits pairs (train, val). Each is a split such as holdout_split makes, with
    1 <= n_val < n. They are independent of each other, so an index may be held out often or never.

    >>> splits = random_splits(5, 2, 3, np.random.default_rng(0))
    >>> [(len(train), len(val)) for train, val in splits]
    [(3, 2), (3, 2), (3, 2)]
    """
    return [holdout_split(n, n_val, rng) for _ in range(n_splits)]


def kfold_splits(n: int, k: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Divide the indices 0, ..., n - 1 at random into k folds, and hold out each fold in turn.

    Return a list of k pairs (train, val) of 1-D integer arrays, where 2 <= k <= n. val is one fold, and
    train is every index outside it. Each index is in exactly one fold, the folds' sizes differ by at most
    one, and every such division must be equally likely. Which folds are the larger ones is up to you.

    >>> splits = kfold_splits(7, 3, np.random.default_rng(0))
    >>> sorted((len(train), len(val)) for train, val in splits)
    [(4, 3), (5, 2), (5, 2)]
    >>> np.sort([i for train, val in splits for i in val])
    array([0, 1, 2, 3, 4, 5, 6])
    """
    return [(_get_complement(val, n), val) for val in np.array_split(rng.permutation(n), k)]


def loo_splits(n: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Leave one out: hold out each of the indices 0, ..., n - 1 by itself, in order.

    Return a list of n >= 2 pairs (train, val) of 1-D integer arrays. In pair i, val is [i], an array of
    length one, and train is every other index.

    >>> for train, val in loo_splits(3):
    ...     print(np.sort(train), val)
    [1 2] [0]
    [0 2] [1]
    [0 1] [2]
    """
    return [(_get_complement(val, n), val) for val in np.arange(n).reshape(n, 1)]


def cross_val_errors(
    x: np.ndarray, y: np.ndarray, degree: int, splits: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Score polynomials of one degree on each split of the data (x, y).

    For each pair (train, val), fit a least-squares polynomial to the points in train, and take its mean
    squared error (no square root) on the points in val. Use both parts as given: train need not be
    everything outside val. Return the errors in the order of splits, with shape (len(splits),).

    >>> x, y = np.array([0.0, 1.0, 2.0, 3.0]), np.array([0.0, 1.0, 4.0, 9.0])
    >>> splits = [(np.array([0, 1]), np.array([2, 3])), (np.array([0, 2]), np.array([1]))]
    >>> cross_val_errors(x, y, 1, splits)  # the line x misses by 2 and 6, the line 2 x by 1
    array([20.,  1.])
    """
    return np.array(
        [_compute_mse(_fit_polynomial(x[train], y[train], degree), x[val], y[val]) for train, val in splits]
    )


def grid_search(
    x: np.ndarray, y: np.ndarray, degrees: list[int], splits: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[int, np.ndarray, np.ndarray]:
    """Cross-validate each of the distinct degrees on the same two or more splits, and pick the best.

    Return (best_degree, means, std_errors). Both arrays have shape (len(degrees),), in the order of
    degrees. With e the cross_val_errors of degrees[j], and S = len(splits):

        means[j]      = the plain mean of e, in which every split counts alike whatever its size
        std_errors[j] = s / sqrt(S), where s² = sum((e - means[j])²) / (S - 1)

    So s is the sample standard deviation (ddof=1). best_degree is the degree with the lowest mean, not its
    position in the list. You need not worry about ties.

    >>> x, y = np.array([0.0, 1.0, 2.0, 3.0]), np.array([0.0, 1.0, 4.0, 9.0])
    >>> splits = [(np.array([0, 1]), np.array([2, 3])), (np.array([0, 2]), np.array([1]))]
    >>> grid_search(x, y, [1, 0], splits)  # degree 1 scores 20 and 1, degree 0 scores 42.25 and 1
    (1, array([10.5  , 21.625]), array([ 9.5  , 20.625]))
    """
    errors = np.array([cross_val_errors(x, y, degree, splits) for degree in degrees])
    means = errors.mean(axis=1)
    return degrees[np.argmin(means)], means, errors.std(axis=1, ddof=1) / np.sqrt(len(splits))


def select_and_evaluate(
    x: np.ndarray, y: np.ndarray, test: np.ndarray, degrees: list[int], k: int, rng: np.random.Generator
) -> tuple[int, np.ndarray, float]:
    """Choose a degree, fit it and score it, with the test points kept out of all but the score.

    1. Lock away the points whose indices are in test. Call the other points the rest.
    2. Make one set of kfold_splits of the rest, and let grid_search choose among degrees on it.
    3. Fit a polynomial of that degree to all of the rest.
    4. Take its mean squared error on the test points.

    Return (degree, w, test_mse). w has shape (degree + 1,) and is constant first, in powers of x as given:
    the prediction is w[0] + w[1] x + w[2] x² + ...

    >>> x = np.arange(7.0)
    >>> y = np.array([1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 16.0])  # 1 + 2 x, but the last is 3 too high
    >>> degree, w, test_mse = select_and_evaluate(x, y, np.array([6]), [0, 1], 3, np.random.default_rng(0))
    >>> degree, w, round(test_mse, 6)
    (1, array([1., 2.]), 9.0)
    """
    rest = _get_complement(test, len(x))
    degree, _, _ = grid_search(x[rest], y[rest], degrees, kfold_splits(len(rest), k, rng))
    w = _fit_polynomial(x[rest], y[rest], degree)
    return degree, w, _compute_mse(w, x[test], y[test])


def _get_complement(held_out: np.ndarray, n: int) -> np.ndarray:
    return np.delete(np.arange(n), held_out)


def _fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    return np.linalg.lstsq(np.vander(x, degree + 1, increasing=True), y)[0]


def _compute_mse(w: np.ndarray, x: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((np.vander(x, len(w), increasing=True) @ w - y) ** 2))
