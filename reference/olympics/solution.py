"""Reference solution: estimating risk on the Olympic marathon data."""

from collections.abc import Callable

import numpy as np


def polynomial_basis(x: np.ndarray, degree: int, offset: float, scale: float) -> np.ndarray:
    """Shift and scale x to z = (x - offset) / scale, and tabulate the powers of z.

    Return an array of shape (len(x), degree + 1), with one row for each point and the columns
    1, z, z², ..., z^degree. It has two dimensions at degree 0 too.

    >>> polynomial_basis(np.array([1896.0, 1956.0, 2076.0]), 2, 1956.0, 120.0)
    array([[ 1.  , -0.5 ,  0.25],
           [ 1.  ,  0.  ,  0.  ],
           [ 1.  ,  1.  ,  1.  ]])
    """
    return np.vander((x - offset) / scale, degree + 1, increasing=True)


def empirical_risk(w: np.ndarray, Phi: np.ndarray, y: np.ndarray) -> float:
    """Measure the mean squared loss of the weights w on a data set.

    Row i of Phi holds the features of point i, so the predictions are Phi @ w. Return one number: the mean
    over i of (y[i] - prediction[i])².

    >>> Phi = np.array([[1.0, 0.0], [1.0, 2.0]])
    >>> empirical_risk(np.array([1.0, 2.0]), Phi, np.array([2.0, 2.0]))  # predicts 1 and 5
    5.0
    """
    return float(np.mean((y - Phi @ w) ** 2))


def estimate_risk(
    predict: Callable[[np.ndarray], np.ndarray],
    draw: Callable[[int], tuple[np.ndarray, np.ndarray]],
    n_samples: int,
) -> float:
    """Estimate a model's expected squared loss from a sample of new points.

    draw(n) returns n points as a pair (x, y), and different points at every call. predict(x) returns the
    model's predictions at x. Draw exactly n_samples points in all, in one call or in several, and return
    one number: the mean over those points of (y - prediction)².

    >>> def draw(n):  # a world in which y is always x + 3
    ...     x = np.random.default_rng().uniform(size=n)
    ...     return x, x + 3
    >>> round(estimate_risk(lambda x: x + 1, draw, 100), 6)  # a model that is always 2 too low
    4.0
    """
    x, y = draw(n_samples)
    return float(np.mean((y - predict(x)) ** 2))


def extrapolation_split(years: np.ndarray, last_train_year: float) -> tuple[np.ndarray, np.ndarray]:
    """Train on the past and validate on the future.

    The years are distinct and in any order. Return (train, val), two 1-D integer arrays of indices into
    years as given. train has the years up to and including last_train_year, which need not be one of them,
    and val has the later ones. Neither will be empty. The order within a part is up to you.

    >>> train, val = extrapolation_split(np.array([1984.0, 1972.0, 1988.0, 1980.0]), 1980)
    >>> np.sort(train), np.sort(val)
    (array([1, 3]), array([0, 2]))
    """
    return np.flatnonzero(years <= last_train_year), np.flatnonzero(years > last_train_year)


def interpolation_split(years: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Validate on years from all through the record, each with training years on both sides.

    The years are distinct and in any order. Rank them from 0, the earliest. Hold out the ranks step,
    2 * step, 3 * step, ... but never the latest year, and train on all the others.
    2 <= step < len(years) - 1, so neither part will be empty.

    Return (train, val), two 1-D integer arrays of indices into years as given. The order within a part is
    up to you.

    >>> years = np.array([1908.0, 1896.0, 1912.0, 1904.0, 1900.0])  # ranks 3, 0, 4, 2, 1
    >>> train, val = interpolation_split(years, 2)  # rank 2 is held out; rank 4 is the latest year
    >>> np.sort(train), val
    (array([0, 1, 2, 4]), array([3]))
    """
    by_year = np.argsort(years)
    held_out = slice(step, -1, step)
    return np.delete(by_year, held_out), by_year[held_out]


def holdout_risk(Phi: np.ndarray, y: np.ndarray, train: np.ndarray, val: np.ndarray) -> float:
    """Fit on some rows of the data, and measure the risk on others.

    Find the least-squares weights for the rows of Phi and y whose indices are in train. Return one number:
    the empirical_risk of those weights on the rows in val. Use both parts as given: train need not be
    everything outside val.

    >>> Phi, y = np.ones((4, 1)), np.array([1.0, 3.0, 5.0, 100.0])  # a model that is just a constant
    >>> round(holdout_risk(Phi, y, np.array([0, 1]), np.array([2])), 6)  # predicts 2, and meets 5
    9.0
    """
    return empirical_risk(_fit_least_squares(Phi[train], y[train]), Phi[val], y[val])


def loo_risk(Phi: np.ndarray, y: np.ndarray) -> float:
    """Measure the leave-one-out risk of the least-squares fit of y on the features Phi.

    Predict each point from a fit to all the other points. Return one number: the mean of the squared
    errors. Refitting once for each point is fine, and so is the hat-matrix identity, if you know it.

    >>> Phi, y = np.ones((3, 1)), np.array([0.0, 2.0, 4.0])  # a model that is just a constant
    >>> round(loo_risk(Phi, y), 6)  # predicts 3, 2 and 1
    6.0
    """
    q, _ = np.linalg.qr(Phi)  # the hat matrix is q @ q.T
    residuals, leverages = y - q @ (q.T @ y), np.sum(q**2, axis=1)
    return float(np.mean((residuals / (1 - leverages)) ** 2))


def kfold_risk(Phi: np.ndarray, y: np.ndarray, fold_of: np.ndarray) -> float:
    """Measure the k-fold cross-validation risk of the least-squares fit of y on the features Phi.

    The integer fold_of[i], one of 0, ..., k - 1, is the fold of point i. There are k >= 2 folds, none is
    empty, and their sizes may differ. Take each fold's holdout_risk, training on all the other folds.
    Return one number: the plain mean of those k risks, in which every fold counts alike whatever its size.

    >>> Phi, y = np.ones((3, 1)), np.array([0.0, 4.0, 2.0])  # a model that is just a constant
    >>> round(kfold_risk(Phi, y, np.array([0, 1, 0])), 6)  # fold 0 has risk 10, and fold 1 has risk 9
    9.5
    """
    splits = [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)]
    return float(np.mean([holdout_risk(Phi, y, train, val) for train, val in splits]))


def bias_variance(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Divide the error of a collection of models into squared bias and variance.

    predictions has shape (n_models, n_points): row m holds what model m predicts at each point. truth, of
    shape (n_points,), holds the noise-free values. With average[i] the models' mean prediction at point i:

        bias_squared = the mean over points i of (average[i] - truth[i])²
        variance     = the mean over points i and models m of (predictions[m, i] - average[i])²

    Return the two numbers (bias_squared, variance). They add up to the mean squared error of all the
    predictions against truth.

    >>> predictions = np.array([[1.0, 4.0], [3.0, 8.0]])  # the averages are 2 and 6
    >>> bias_variance(predictions, np.array([2.0, 2.0]))
    (8.0, 2.5)
    """
    return float(np.mean((predictions.mean(axis=0) - truth) ** 2)), float(predictions.var(axis=0).mean())


def win_probability(Phi: np.ndarray, y: np.ndarray, phi_new: np.ndarray, pace: float) -> float:
    """Find the chance that a runner with the given pace wins a race whose features are phi_new.

    Fit the least-squares weights w to the past winning paces y and their features Phi. Model the new
    winning pace as a Gaussian with

        mean     = phi_new @ w, where phi_new is 1-D, like one row of Phi
        variance = (the fit's sum of squared errors) / len(y), which will be positive

    That is the maximum-likelihood variance; ignore the uncertainty in w. Return one number: the probability
    that this winning pace is slower, that is larger, than pace. It is judged to an absolute tolerance, so a
    vanishingly small chance may come out as 0.

    >>> Phi, y = np.ones((2, 1)), np.array([3.0, 4.0])  # mean 3.5, standard deviation 0.5
    >>> round(win_probability(Phi, y, np.array([1.0]), 3.5), 4)
    0.5
    >>> round(win_probability(Phi, y, np.array([1.0]), 4.0), 4)  # one standard deviation too slow
    0.1587
    """
    from math import erfc  # here, because the imports at the top are shown to students

    w = _fit_least_squares(Phi, y)
    return erfc((pace - phi_new @ w) / np.sqrt(2 * empirical_risk(w, Phi, y))) / 2


def _fit_least_squares(Phi: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(Phi, y)[0]
