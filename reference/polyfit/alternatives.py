"""Other right answers. Each must earn full marks."""

import math
import random

import numpy as np
import solution

from autograder.checks import alternative


@alternative("make_data")
def scaled_standard_normal(n, noise, rng):
    x = np.arange(n) / (n - 1)
    return x, np.sin(2 * np.pi * x) + noise * rng.standard_normal(n)


@alternative("make_data")
def lists_from_a_derived_generator(n, noise, rng):
    source = random.Random(int(rng.integers(2**62)))
    x = [i / (n - 1) for i in range(n)]
    return [x, [math.sin(math.tau * value) + source.gauss(0, noise) for value in x]]


@alternative("make_data")
def spawned_generator(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, rng.spawn(1)[0].normal(np.sin(2 * np.pi * x), noise)


@alternative("make_data")
def box_muller_lazily(n, noise, rng):
    x = np.linspace(0, 1, n)
    yield iter(x)
    radius = np.sqrt(-2 * np.log(1 - rng.random(n)))
    yield np.sin(2 * np.pi * x) + noise * radius * np.cos(2 * np.pi * rng.random(n))


@alternative("design_matrix")
def broadcast_powers(x, degree):
    return x[:, None] ** np.arange(degree + 1)


@alternative("design_matrix")
def nested_lists(x, degree):
    return [[float(value) ** power for power in range(degree + 1)] for value in x]


@alternative("design_matrix")
def nested_generators(x, degree):
    return ((value**power for power in range(degree + 1)) for value in x)


@alternative("design_matrix")
def running_product(x, degree):
    return np.cumprod(np.array([np.ones_like(x)] + [x] * degree), axis=0).T


@alternative("fit_poly")
def inverse(x, y, degree):
    design = solution.design_matrix(x, degree)
    return np.linalg.inv(design.T @ design) @ design.T @ y


@alternative("fit_poly")
def normal_equations(x, y, degree):
    design = solution.design_matrix(x, degree)
    return tuple(np.linalg.solve(design.T @ design, design.T @ y))


@alternative("fit_poly")
def qr(x, y, degree):
    q, r = np.linalg.qr(solution.design_matrix(x, degree))
    return np.linalg.solve(r, q.T @ y).tolist()


@alternative("fit_poly")
def pseudo_inverse(x, y, degree):
    return np.linalg.pinv(solution.design_matrix(x, degree)) @ y


@alternative("fit_poly")
def pseudo_inverse_of_the_normal_equations(x, y, degree):
    design = solution.design_matrix(x, degree)
    return np.linalg.pinv(design.T @ design) @ design.T @ y


@alternative("predict")
def polyval(w, x):
    return np.polyval(w[::-1], x)


@alternative("predict")
def sum_of_terms(w, x):
    return sum(weight * x**power for power, weight in enumerate(w))


@alternative("predict")
def exact_sums(w, x):
    return [math.fsum(weight * value**power for power, weight in enumerate(w)) for value in x]


@alternative("predict")
def one_at_a_time(w, x):
    yield from (np.dot(w, value ** np.arange(len(w))) for value in x)


@alternative("rmse")
def norm(y, y_pred):
    return np.linalg.norm(y - y_pred) / np.sqrt(len(y))


@alternative("rmse")
def plain_python(y, y_pred):
    return math.sqrt(sum((a - b) ** 2 for a, b in zip(y, y_pred, strict=True)) / len(y))


@alternative("rmse")
def zero_dimensional(y, y_pred):
    return np.array(np.square(y_pred - y).mean() ** 0.5)


@alternative("rmse")
def distance(y, y_pred):
    return math.dist(y, y_pred) / math.sqrt(len(y))


def _iterate_scores(fit, x_train, y_train, x_test, y_test, degrees):
    for degree in degrees:
        w = np.array(fit(x_train, y_train, degree))
        yield [solution.rmse(y, solution.predict(w, x)) for x, y in ((x_train, y_train), (x_test, y_test))]


@alternative("error_curves")
def one_array_by_inverse(*arguments):
    return np.array(list(_iterate_scores(inverse, *arguments))).T


@alternative("error_curves")
def zipped_by_qr(*arguments):
    return zip(*_iterate_scores(qr, *arguments), strict=True)


@alternative("error_curves")
def lists_by_normal_equations(*arguments):
    pairs = list(_iterate_scores(normal_equations, *arguments))
    return [[pair[0] for pair in pairs], [pair[1] for pair in pairs]]


@alternative("error_curves")
def printing_as_it_goes(*arguments):
    print("fitting degrees", arguments[-1])
    return tuple(np.transpose(list(_iterate_scores(pseudo_inverse, *arguments))))


def _build_ridge_system(x, y, degree, penalty):
    design = solution.design_matrix(x, degree)
    return design.T @ design + np.diag([0] + [penalty] * degree), design.T @ y


@alternative("fit_ridge")
def ridge_by_solve(x, y, degree, penalty):
    return np.linalg.solve(*_build_ridge_system(x, y, degree, penalty))


@alternative("fit_ridge")
def ridge_by_inverse(x, y, degree, penalty):
    matrix, target = _build_ridge_system(x, y, degree, penalty)
    return list(np.linalg.inv(matrix) @ target)


@alternative("fit_ridge")
def ridge_by_pseudo_inverse(x, y, degree, penalty):
    matrix, target = _build_ridge_system(x, y, degree, penalty)
    return np.linalg.pinv(matrix) @ target


@alternative("fit_ridge")
def centred_svd(x, y, degree, penalty):
    features = solution.design_matrix(x, degree)[:, 1:]
    u, s, vt = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    w = vt.T @ (s / (s**2 + penalty) * (u.T @ (y - y.mean())))
    return (y.mean() - features.mean(axis=0) @ w, *w)


# Slow answers in plain Python loops. The audit measures the time limit against them.


@alternative("make_data")
def data_in_loops(n, noise, rng):
    x, y = np.zeros(n), np.zeros(n)
    for i in range(n):
        x[i] = i / (n - 1)
        y[i] = math.sin(2 * math.pi * x[i]) + rng.normal(0, noise)
    return x, y


@alternative("design_matrix")
def matrix_in_loops(x, degree):
    matrix = np.ones((len(x), degree + 1))
    for i in range(len(x)):
        for power in range(degree + 1):
            for _ in range(power):
                matrix[i][power] *= x[i]
    return matrix


@alternative("fit_ridge")
def ridge_in_loops(x, y, degree, penalty):
    matrix, target = np.zeros((degree + 1, degree + 1)), np.zeros(degree + 1)
    for row in range(degree + 1):
        for i in range(len(x)):
            target[row] += x[i] ** row * y[i]
            for column in range(degree + 1):
                matrix[row, column] += x[i] ** row * x[i] ** column
        if row > 0:
            matrix[row, row] += penalty
    return np.linalg.solve(matrix, target)


@alternative("fit_poly")
def fit_in_loops(x, y, degree):
    return ridge_in_loops(x, y, degree, 0.0)


@alternative("predict")
def predictions_in_loops(w, x):
    predictions = np.zeros(len(x))
    for i, row in enumerate(matrix_in_loops(x, len(w) - 1)):
        for power in range(len(w)):
            predictions[i] += w[power] * row[power]
    return predictions


@alternative("rmse")
def rmse_in_loops(y, y_pred):
    total = 0
    for i in range(len(y)):
        total += (y[i] - y_pred[i]) ** 2
    return np.sqrt(total / len(y))


@alternative("error_curves")
def curves_in_loops(x_train, y_train, x_test, y_test, degrees):
    return [
        [rmse_in_loops(y, predictions_in_loops(fit_in_loops(x_train, y_train, degree), x)) for degree in degrees]
        for x, y in ((x_train, y_train), (x_test, y_test))
    ]
