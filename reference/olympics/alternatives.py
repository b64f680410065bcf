"""Other right answers. Each must earn full marks."""

import bisect
import math
import statistics

import numpy as np

from autograder.checks import alternative


def _fit_by_inverse(Phi, y):
    return np.linalg.inv(Phi.T @ Phi) @ Phi.T @ y


def _fit_by_solve(Phi, y):
    return np.linalg.solve(Phi.T @ Phi, Phi.T @ y)


def _fit_by_qr(Phi, y):
    q, r = np.linalg.qr(Phi)
    return np.linalg.solve(r, q.T @ y)


def _fit_by_pseudo_inverse(Phi, y):
    return np.linalg.pinv(Phi.T @ Phi) @ Phi.T @ y


@alternative("polynomial_basis")
def broadcast_powers(x, degree, offset, scale):
    return ((x - offset) / scale)[:, None] ** np.arange(degree + 1)


@alternative("polynomial_basis")
def scaled_then_shifted(x, degree, offset, scale):
    return np.polynomial.polynomial.polyvander(x / scale - offset / scale, degree)


@alternative("polynomial_basis")
def nested_generators(x, degree, offset, scale):
    return ((((value - offset) / scale) ** power for power in range(degree + 1)) for value in x)


@alternative("polynomial_basis")
def ratio_of_powers(x, degree, offset, scale):
    return [[(value - offset) ** power / scale**power for power in range(degree + 1)] for value in x]


@alternative("empirical_risk")
def norm(w, Phi, y):
    return np.linalg.norm(Phi @ w - y) ** 2 / len(y)


@alternative("empirical_risk")
def plain_python(w, Phi, y):
    return sum((target - math.fsum(row * w)) ** 2 for row, target in zip(Phi, y, strict=True)) / len(y)


@alternative("empirical_risk")
def expanded_square(w, Phi, y):
    return (y @ y - 2 * y @ Phi @ w + w @ Phi.T @ Phi @ w) / len(y)


@alternative("empirical_risk")
def zero_dimensional(w, Phi, y):
    return np.array(np.square(np.einsum("ij,j", Phi, w) - y).mean())


def _sample_losses(predict, draw, n):
    x, y = draw(n)
    return (y - predict(x)) ** 2


@alternative("estimate_risk")
def running_mean(predict, draw, n_samples):
    mean = 0.0
    for count in range(1, n_samples + 1):
        mean += (_sample_losses(predict, draw, 1)[0] - mean) / count
    return mean


@alternative("estimate_risk")
def batches_and_a_remainder(predict, draw, n_samples):
    sizes = [100] * (n_samples // 100) + [n_samples % 100]
    return sum(_sample_losses(predict, draw, size).sum() for size in sizes) / n_samples


@alternative("estimate_risk")
def numpy_counts(predict, draw, n_samples):
    sizes = np.diff(np.linspace(0, n_samples, 4).astype(int))
    return np.concatenate([_sample_losses(predict, draw, size) for size in sizes]).mean()


@alternative("estimate_risk")
def one_prediction_at_a_time(predict, draw, n_samples):
    return statistics.fmean((y - predict(x)) ** 2 for x, y in zip(*draw(n=n_samples), strict=True))


@alternative("extrapolation_split")
def comprehensions(years, last_train_year):
    return [[i for i, year in enumerate(years) if (year > last_train_year) == late] for late in (False, True)]


@alternative("extrapolation_split")
def in_order_of_year(years, last_train_year):
    order = np.argsort(years)
    return np.split(order, [bisect.bisect_right(years[order], last_train_year)])


@alternative("extrapolation_split")
def lazily(years, last_train_year):
    yield (i for i in reversed(range(len(years))) if years[i] <= last_train_year)
    yield (i for i in range(len(years)) if years[i] > last_train_year)


@alternative("extrapolation_split")
def unsigned_complement(years, last_train_year):
    val = np.where(years > last_train_year)[0].astype(np.uint32)
    return tuple(set(range(len(years))) - set(val.tolist())), val


@alternative("interpolation_split")
def mask_of_ranks(years, step):
    ranks = np.argsort(np.argsort(years))
    held = (ranks % step == 0) & (ranks > 0) & (years < years.max())
    return np.flatnonzero(~held), np.flatnonzero(held)


@alternative("interpolation_split")
def sorted_lists(years, step):
    order = sorted(range(len(years)), key=lambda i: years[i])
    val = [order[rank] for rank in range(step, len(years) - 1, step)]
    return [[i for i in order if i not in val], val[::-1]]


@alternative("interpolation_split")
def by_value_lazily(years, step):
    held = np.sort(years)[:-1][step::step]
    return (iter(np.flatnonzero(np.isin(years, held, invert=invert))) for invert in (True, False))


@alternative("interpolation_split")
def counting_earlier_years(years, step):
    val = tuple(i for i, year in enumerate(years) if (years < year).sum() in range(step, len(years) - 1, step))
    return np.setdiff1d(np.arange(len(years)), val), val


def _compute_holdout_risk(fit, Phi, y, train, val):
    return np.mean((y[val] - Phi[val] @ fit(Phi[train], y[train])) ** 2)


@alternative("holdout_risk")
def holdout_by_inverse(*arguments):
    return _compute_holdout_risk(_fit_by_inverse, *arguments)


@alternative("holdout_risk")
def holdout_by_masks(Phi, y, train, val):
    return _compute_holdout_risk(_fit_by_solve, Phi, y, *(np.isin(np.arange(len(y)), part) for part in (train, val)))


@alternative("holdout_risk")
def holdout_by_qr(*arguments):
    return np.array(_compute_holdout_risk(_fit_by_qr, *arguments))


@alternative("holdout_risk")
def holdout_by_pseudo_inverse(*arguments):
    return float(_compute_holdout_risk(_fit_by_pseudo_inverse, *arguments))


@alternative("loo_risk")
def refits_by_inverse(Phi, y):
    return np.mean([_compute_holdout_risk(_fit_by_inverse, Phi, y, np.arange(len(y)) != i, [i]) for i in range(len(y))])


@alternative("loo_risk")
def refits_by_pseudo_inverse(Phi, y):
    rows = np.arange(len(y))
    return statistics.fmean(
        _compute_holdout_risk(_fit_by_pseudo_inverse, Phi, y, np.delete(rows, i), [i]) for i in rows
    )


@alternative("loo_risk")
def hat_matrix(Phi, y):
    hat = Phi @ np.linalg.inv(Phi.T @ Phi) @ Phi.T
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


@alternative("loo_risk")
def subtracting_each_point(Phi, y):
    matrices = Phi.T @ Phi - Phi[:, :, None] * Phi[:, None, :]
    weights = np.linalg.solve(matrices, (Phi.T @ y - Phi * y[:, None])[..., None])[..., 0]
    return np.array(np.mean((y - (Phi * weights).sum(axis=1)) ** 2))


def _make_fold_masks(fold_of):
    return [fold_of == fold for fold in range(fold_of.max() + 1)]


@alternative("kfold_risk")
def folds_by_inverse(Phi, y, fold_of):
    return np.mean([_compute_holdout_risk(_fit_by_inverse, Phi, y, ~val, val) for val in _make_fold_masks(fold_of)])


@alternative("kfold_risk")
def folds_by_pseudo_inverse(Phi, y, fold_of):
    return statistics.fmean(
        _compute_holdout_risk(_fit_by_pseudo_inverse, Phi, y, ~val, val) for val in _make_fold_masks(fold_of)
    )


@alternative("kfold_risk")
def weighted_points(Phi, y, fold_of):
    weights = np.array([_fit_by_qr(Phi[~val], y[~val]) for val in _make_fold_masks(fold_of)])
    losses = (y - (Phi * weights[fold_of]).sum(axis=1)) ** 2
    return np.average(losses, weights=1 / np.bincount(fold_of)[fold_of])


@alternative("kfold_risk")
def blocks_of_the_hat_matrix(Phi, y, fold_of):
    residual_projection = np.eye(len(y)) - Phi @ np.linalg.inv(Phi.T @ Phi) @ Phi.T
    errors = [
        np.linalg.solve(residual_projection[np.ix_(val, val)], residual_projection[val] @ y)
        for val in _make_fold_masks(fold_of)
    ]
    return np.mean([np.mean(error**2) for error in errors])


@alternative("bias_variance")
def variance_as_the_rest(predictions, truth):
    bias_squared = np.mean((predictions - truth).mean(axis=0) ** 2)
    return [bias_squared, np.mean((predictions - truth) ** 2) - bias_squared]


@alternative("bias_variance")
def difference_of_moments(predictions, truth):
    average = predictions.mean(axis=0)
    return np.mean([(average - truth) ** 2, (predictions**2).mean(axis=0) - average**2], axis=1)


@alternative("bias_variance")
def standard_library(predictions, truth):
    columns = predictions.T.tolist()
    yield statistics.fmean((statistics.fmean(c) - t) ** 2 for c, t in zip(columns, truth, strict=True))
    yield statistics.fmean(map(statistics.pvariance, columns))


@alternative("bias_variance")
def bias_as_the_rest(predictions, truth):
    variance = np.mean(predictions.std(axis=0) ** 2)
    return np.array(np.mean((predictions - truth) ** 2) - variance), np.array(variance)


def _compute_z_score(fit, Phi, y, phi_new, pace):
    w = fit(Phi, y)
    return (pace - phi_new @ w) / math.sqrt(np.mean((y - Phi @ w) ** 2))


@alternative("win_probability")
def one_minus_the_distribution(*arguments):
    return 1 - 0.5 * (1 + math.erf(_compute_z_score(_fit_by_inverse, *arguments) / math.sqrt(2)))


@alternative("win_probability")
def normal_dist(*arguments):
    return statistics.NormalDist().cdf(-_compute_z_score(_fit_by_pseudo_inverse, *arguments))


@alternative("win_probability")
def quadrature(*arguments):
    z = np.clip(_compute_z_score(_fit_by_qr, *arguments), -10, 10)
    grid = np.linspace(0, z, 10_001)
    return 0.5 - np.trapezoid(np.exp(-(grid**2) / 2), grid) / math.sqrt(math.tau)


@alternative("win_probability")
def handbook_formula(*arguments):
    """Abramowitz and Stegun, 26.2.17."""
    z = _compute_z_score(_fit_by_solve, *arguments)
    weights = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530, 0]
    tail = math.exp(-z * z / 2) / math.sqrt(math.tau) * np.polyval(weights, 1 / (1 + 0.2316419 * abs(z)))
    return tail if z > 0 else 1 - tail


# Slow answers in plain Python loops. The audit measures the time limit against them.


@alternative("polynomial_basis")
def basis_in_loops(x, degree, offset, scale):
    Phi = np.ones((len(x), degree + 1))
    for i in range(len(x)):
        for power in range(degree + 1):
            for _ in range(power):
                Phi[i][power] *= (x[i] - offset) / scale
    return Phi


@alternative("empirical_risk")
def risk_in_loops(w, Phi, y):
    total = 0
    for i in range(len(y)):
        total += (y[i] - sum(Phi[i][j] * w[j] for j in range(len(w)))) ** 2
    return total / len(y)


@alternative("estimate_risk")
def estimate_in_loops(predict, draw, n_samples):
    x, y = draw(n_samples)
    predictions, total = predict(x), 0
    for i in range(n_samples):
        total += (y[i] - predictions[i]) ** 2
    return total / n_samples


@alternative("extrapolation_split")
def extrapolation_in_loops(years, last_train_year):
    train = [i for i in range(len(years)) if years[i] <= last_train_year]
    return train, [i for i in range(len(years)) if i not in train]


@alternative("interpolation_split")
def interpolation_in_loops(years, step):
    train, val = [], []
    for i in range(len(years)):
        rank = sum(1 for j in range(len(years)) if years[j] < years[i])
        (val if rank % step == 0 and 0 < rank < len(years) - 1 else train).append(i)
    return train, val


def _fit_in_loops(Phi, y, indices):
    feature_count = len(Phi[0])
    matrix, target = np.zeros((feature_count, feature_count)), np.zeros(feature_count)
    for i in indices:
        for row in range(feature_count):
            target[row] += Phi[i][row] * y[i]
            for column in range(feature_count):
                matrix[row][column] += Phi[i][row] * Phi[i][column]
    return np.linalg.solve(matrix, target)


@alternative("holdout_risk")
def holdout_in_loops(Phi, y, train, val):
    return risk_in_loops(_fit_in_loops(Phi, y, train), Phi[val], y[val])


@alternative("loo_risk")
def refits_in_loops(Phi, y):
    n = len(y)
    return sum(holdout_in_loops(Phi, y, [j for j in range(n) if j != i], [i]) for i in range(n)) / n


@alternative("kfold_risk")
def folds_in_loops(Phi, y, fold_of):
    risks = []
    for fold in range(max(fold_of) + 1):
        val = [i for i in range(len(y)) if fold_of[i] == fold]
        risks.append(holdout_in_loops(Phi, y, [i for i in range(len(y)) if i not in val], val))
    return sum(risks) / len(risks)


@alternative("bias_variance")
def parts_in_loops(predictions, truth):
    n_models, n_points = predictions.shape
    bias_squared = variance = 0
    for i in range(n_points):
        average = sum(predictions[m][i] for m in range(n_models)) / n_models
        bias_squared += (average - truth[i]) ** 2 / n_points
        for m in range(n_models):
            variance += (predictions[m][i] - average) ** 2 / (n_models * n_points)
    return bias_squared, variance


@alternative("win_probability")
def probability_in_loops(Phi, y, phi_new, pace):
    w = _fit_in_loops(Phi, y, range(len(y)))
    mean = sum(phi_new[j] * w[j] for j in range(len(w)))
    return math.erfc((pace - mean) / math.sqrt(2 * risk_in_loops(w, Phi, y))) / 2
