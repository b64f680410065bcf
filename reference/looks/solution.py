"""Reference solution: simulating an analyst who chooses a model by its test score."""

import numpy as np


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
    x, y = train
    powers = np.vander(x, max_degree + 1, increasing=True)
    weights = np.zeros((n_variants, max_degree + 1))  # padded with zeros, to score all variants at once
    for w in weights:
        degree = rng.integers(1, max_degree + 1)
        subset = rng.choice(len(x), subset_size, replace=False)
        w[: degree + 1] = np.linalg.lstsq(powers[subset, : degree + 1], y[subset])[0]
    return _compute_rmses(weights, *test), _compute_rmses(weights, *fresh)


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
    kept = [np.argmin(test_rmse[:m]) for m in looks]
    return test_rmse[kept], true_rmse[kept]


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
    x = np.linspace(0, 1, 20)
    reported, true = np.empty((2, n_trials, len(looks)))
    for trial in range(n_trials):
        y = _sample_noisy_sine(x, noise, rng)
        test, train = np.split(rng.permutation(20), [6])
        x_fresh = rng.uniform(0, 1, n_fresh)
        fresh = x_fresh, _sample_noisy_sine(x_fresh, noise, rng)
        scores = score_variants((x[train], y[train]), (x[test], y[test]), fresh, max(looks), 5, 11, rng)
        reported[trial], true[trial] = best_after_looks(*scores, looks)
    return reported, true


def _sample_noisy_sine(x: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    return np.sin(2 * np.pi * x) + rng.normal(scale=noise, size=len(x))


def _compute_rmses(weights: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    predictions = weights @ np.vander(x, weights.shape[1], increasing=True).T
    return np.sqrt(np.mean((predictions - y) ** 2, axis=1))
