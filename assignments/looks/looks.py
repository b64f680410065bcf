"""Every look at the test set spends it

Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`.

- Data and scores come as 1-D NumPy arrays of floats, possibly of length one, and `looks` as a
  non-empty list of ints. Nothing need be sorted, and `x` may lie outside [0, 1].
- Take all randomness from `rng`, a `numpy.random.Generator`. Generators with the same seed must
  give the same result, and a second call with the same generator must give a fresh draw. Which
  draws you make is up to you.
- Leave your arguments as you found them (drawing from `rng` is fine), and remember nothing from one
  call to the next. You may print: it is ignored.
- The values and their shape count, and the container does not: a list or tuple is as good as an
  array. But shape `(n, 1)` is not `(n,)`, an array of length one is not a number, and a set will
  not do.
- The checks pass only valid input, so you need not test for anything else. Any standard
  least-squares method in double precision is accurate enough. Do not round, and do not add a small
  constant for stability.
- Use NumPy and the standard library. A graded function may not use `sklearn`; elsewhere in the
  notebook, anything goes. `numpy.polyfit` and `numpy.polynomial` are allowed.
"""

import numpy as np


# 8 points
def score_variants(
    train: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
    fresh: tuple[np.ndarray, np.ndarray],
    n_variants: int,
    max_degree: int,
    subset_size: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit n_variants random variants of a polynomial model, and score each on two data sets.

    train, test and fresh are each a pair (x, y). Every variant, independently of the others,

    1. takes a degree from 1, ..., max_degree (both ends included), all equally likely;
    2. takes subset_size of the training points without replacement, all subsets equally likely
       (subset_size > max_degree, and it may be all the points);
    3. is fitted once to that subset, by least squares.

    Return (test_rmse, true_rmse), each of shape (n_variants,). Entry i is the root-mean-square error of
    variant i's one fit: on test in the first array, and on fresh in the second.

    >>> train = np.array([0.0, 1.0, 2.0]), np.array([0.0, 2.0, 4.0])  # any two points give the line 2 x
    >>> test = np.array([3.0]), np.array([7.0])
    >>> fresh = np.array([4.0, 5.0]), np.array([9.0, 3.0])  # which misses these by 1 and 7
    >>> score_variants(train, test, fresh, 3, 1, 2, np.random.default_rng(0))
    (array([1., 1., 1.]), array([5., 5., 5.]))
    """
    raise NotImplementedError


# 4 points
def best_after_looks(test_rmse: np.ndarray, true_rmse: np.ndarray, looks: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Follow an analyst who sees the variants' test scores in order, and keeps the best so far.

    After m looks the analyst keeps the variant with the lowest test_rmse among the first m, and the
    earliest of them if there is a tie. Each m in looks has 1 <= m <= len(test_rmse).

    Return (reported, true), each of shape (len(looks),), in the order of looks. reported[j] is the
    test_rmse of the variant kept after looks[j] looks, and true[j] is the true_rmse of that same variant.

    >>> test_rmse = np.array([0.5, 0.3, 0.4, 0.1])
    >>> true_rmse = np.array([0.6, 0.3, 0.2, 0.4])
    >>> best_after_looks(test_rmse, true_rmse, [1, 3, 4])
    (array([0.5, 0.3, 0.1]), array([0.6, 0.3, 0.4]))
    """
    raise NotImplementedError


# 8 points
def simulate_looks(
    looks: list[int], n_trials: int, noise: float, n_fresh: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Run the analyst's whole project n_trials times, each time on new data.

    Every y below is sin(2π x) plus new, independent Gaussian noise of standard deviation noise >= 0.
    Each trial

    1. measures y at 20 equally spaced x from 0 to 1, both included;
    2. splits those points at random, once, into 14 for training and 6 for testing;
    3. draws n_fresh fresh points, with x uniform on [0, 1], and measures their y;
    4. scores one run of max(looks) variants, each of degree 1 to 5 and fitted to 11 of the 14 training
       points, as score_variants does.

    Return (reported, true), each of shape (n_trials, len(looks)). Row t of each is what best_after_looks
    gives for trial t, so the columns are in the order of looks.

    >>> reported, true = simulate_looks([1, 10], 3, 0.2, 100, np.random.default_rng(0))
    >>> np.shape(reported), np.shape(true)
    ((3, 2), (3, 2))
    >>> all(after_ten <= after_one for after_one, after_ten in reported)
    True
    """
    raise NotImplementedError


# After 50 looks the median reported RMSE is below the noise level, although no variant was fitted
# to a test point. How did the test set get into the result? What would you expect to change if it
# had 600 points instead of 6?
ANSWER_below_the_floor = """
Write your answer here.
"""


# Your team scored its final model on the test set, was disappointed, changed the features and
# scored it again. The second score is better. What can you honestly report, and what would it take
# to get a number that you can trust?
ANSWER_after_the_look = """
Write your answer here.
"""
