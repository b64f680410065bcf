"""Choosing a model honestly

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

- Data come as 1-D NumPy arrays of floats and indices as 1-D arrays of integers, possibly of length
  one. `degrees` is a non-empty list of ints, and `splits` a list of `(train, val)` pairs of index
  arrays. Nothing need be sorted, and `x` may lie outside [0, 1].
- Take all randomness from `rng`, a `numpy.random.Generator`. Generators with the same seed must
  give the same result, and a second call with the same generator must give a fresh draw. Which
  draws you make is up to you.
- Leave your arguments as you found them (drawing from `rng` is fine), and remember nothing from one
  call to the next. You may print: it is ignored.
- The values and their shape count, and the container does not: a list or tuple is as good as an
  array. But shape `(n, 1)` is not `(n,)`, an array of length one is not a number, and a set will
  not do. Indices are integers, never floats or a mask of booleans, and may come in any order within
  one part of a split.
- The checks pass only valid input, so you need not test for anything else. Any standard
  least-squares method in double precision is accurate enough. Do not round, and do not add a small
  constant for stability.
- Use NumPy and the standard library. A graded function may not use `sklearn`; elsewhere in the
  notebook, anything goes. `numpy.polyfit` and `numpy.polynomial` are allowed.
"""

import numpy as np


# 3.5 points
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
    raise NotImplementedError


# 3.5 points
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
    raise NotImplementedError


# 3.5 points
def random_splits(n: int, n_val: int, n_splits: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Hold out n_val of the indices 0, ..., n - 1 at random, n_splits times over.

    Return a list of n_splits pairs (train, val). Each is a split such as holdout_split makes, with
    1 <= n_val < n. They are independent of each other, so an index may be held out often or never.

    >>> splits = random_splits(5, 2, 3, np.random.default_rng(0))
    >>> [(len(train), len(val)) for train, val in splits]
    [(3, 2), (3, 2), (3, 2)]
    """
    raise NotImplementedError


# 4.5 points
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
    raise NotImplementedError


# 2 points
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
    raise NotImplementedError


# 4 points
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
    raise NotImplementedError


# 4 points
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
    raise NotImplementedError


# 5 points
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
    raise NotImplementedError


# `grid_search` gives the winning degree's mean validation error, and `select_and_evaluate` gives
# its test error. Both are measured on points that the fit did not see. Which belongs in your
# report, and what is wrong with the other?
ANSWER_which_number = """
Write your answer here.
"""


# You have 40 points and a model that trains in a second. A colleague has ten million points and a
# model that trains in a day. How should each of you split your data, and what does each choice give
# up?
ANSWER_choosing_folds = """
Write your answer here.
"""
