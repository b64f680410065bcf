"""Other right answers. Each must earn full marks."""

import random
import statistics

import numpy as np
import solution

from autograder.checks import alternative


@alternative("holdout_split")
def choice_and_the_difference(n, n_test, rng):
    test = rng.choice(n, n_test, replace=False)
    return np.setdiff1d(np.arange(n), test), np.sort(test)


@alternative("holdout_split")
def lists_from_a_derived_generator(n, n_test, rng):
    train = random.Random(int(rng.integers(2**31))).sample(range(n), n - n_test)
    return [train, [i for i in range(n) if i not in train]]


@alternative("holdout_split")
def random_keys_in_the_shortest_type(n, n_test, rng):
    order = rng.spawn(1)[0].random(n).argsort().astype(np.min_scalar_type(n))
    return np.split(order, [n - n_test])


@alternative("holdout_split")
def fisher_yates_lazily(n, n_test, rng):
    order = list(range(n))
    for i in range(n_test):
        j = rng.integers(i, n)
        order[i], order[j] = order[j], order[i]
    yield iter(order[n_test:])
    yield (i for i in order[:n_test])


@alternative("three_way_split")
def one_permutation(n, n_val, n_test, rng):
    return np.split(rng.permutation(n), [n - n_val - n_test, n - n_test])


@alternative("three_way_split")
def shuffled_labels(n, n_val, n_test, rng):
    labels = rng.permuted(np.repeat([0, 1, 2], [n - n_val - n_test, n_val, n_test]))
    return (iter(np.flatnonzero(labels == part)) for part in range(3))


@alternative("three_way_split")
def val_and_then_test(n, n_val, n_test, rng):
    val = rng.choice(n, n_val, replace=False).tolist()
    test = rng.choice([i for i in range(n) if i not in val], n_test, replace=False).tolist()
    return [i for i in range(n) if i not in val and i not in test], val, test


@alternative("three_way_split")
def tuples_from_a_derived_generator(n, n_val, n_test, rng):
    order = tuple(np.random.default_rng(rng.integers(2**32)).permutation(n))
    return order[n_val + n_test :], order[:n_val], order[n_val : n_val + n_test]


@alternative("random_splits")
def all_rows_at_once(n, n_val, n_splits, rng):
    orders = rng.random((n_splits, n)).argsort(axis=1)
    return zip(orders[:, n_val:], orders[:, :n_val], strict=True)


@alternative("random_splits")
def a_child_generator_each(n, n_val, n_splits, rng):
    return tuple(choice_and_the_difference(n, n_val, child) for child in rng.spawn(n_splits))


@alternative("random_splits")
def one_list_shuffled_again(n, n_val, n_splits, rng):
    order = list(range(n))
    for _ in range(n_splits):
        rng.shuffle(order)
        yield order[:-n_val], order[-n_val:]


@alternative("random_splits")
def generators_three_deep(n, n_val, n_splits, rng):
    return (fisher_yates_lazily(n, n_val, rng) for _ in range(n_splits))


@alternative("kfold_splits")
def dealt_like_cards(n, k, rng):
    fold_of = rng.permutation(n) % k
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(k)]


@alternative("kfold_splits")
def larger_folds_anywhere(n, k, rng):
    order = rng.permutation(n).astype(np.min_scalar_type(n))
    for fold in range(k):
        start, stop = fold * n // k, (fold + 1) * n // k
        yield np.concatenate([order[stop:], order[:start]]), order[start:stop]


@alternative("kfold_splits")
def lists_in_order_of_least_index(n, k, rng):
    order = random.Random(int(rng.integers(2**62))).sample(range(n), n)
    folds = sorted(sorted(order[fold::k]) for fold in range(k))
    return [[[i for i in range(n) if i not in val], val] for val in folds]


@alternative("kfold_splits")
def folds_as_generators(n, k, rng):
    folds = np.array_split(rng.spawn(1)[0].permutation(n), k)[::-1]
    for val in folds:
        yield iter([i for fold in folds if fold is not val for i in fold.tolist()]), iter(val)


@alternative("loo_splits")
def lists_and_ranges(n):
    return [([*range(i), *range(i + 1, n)], range(i, i + 1)) for i in range(n)]


@alternative("loo_splits")
def rotations(n):
    return tuple((np.roll(np.arange(n), -i)[1:], (i,)) for i in range(n))


@alternative("loo_splits")
def rows_of_the_identity(n):
    return ((np.flatnonzero(~row), np.flatnonzero(row)) for row in np.eye(n, dtype=bool))


@alternative("loo_splits")
def nested_generators(n):
    return (((j for j in range(n) if j != i), iter([i])) for i in range(n))


def _fit_by_inverse(x, y, degree):
    design = np.vander(x, degree + 1, increasing=True)
    return np.linalg.inv(design.T @ design) @ design.T @ y


def _fit_by_normal_equations(x, y, degree):
    design = np.vander(x, degree + 1, increasing=True)
    return np.linalg.pinv(design.T @ design) @ (design.T @ y)


def _fit_by_polyfit(x, y, degree):
    return np.polyfit(x, y, degree)[::-1]


def _fit_by_scaled_polynomial(x, y, degree):
    return np.polynomial.Polynomial.fit(x, y, degree).convert().coef


def _iterate_errors(fit, x, y, degree, splits):
    for train, val in splits:
        yield np.mean((np.polyval(fit(x[train], y[train], degree)[::-1], x[val]) - y[val]) ** 2)


@alternative("cross_val_errors")
def errors_by_inverse(*arguments):
    return list(_iterate_errors(_fit_by_inverse, *arguments))


@alternative("cross_val_errors")
def errors_by_polyfit_lazily(*arguments):
    return _iterate_errors(_fit_by_polyfit, *arguments)


@alternative("cross_val_errors")
def errors_by_scaled_polynomial(*arguments):
    return np.fromiter(_iterate_errors(_fit_by_scaled_polynomial, *arguments), float)


@alternative("cross_val_errors")
def errors_by_normal_equations(*arguments):
    return tuple(map(float, _iterate_errors(_fit_by_normal_equations, *arguments)))


@alternative("grid_search")
def statistics_by_inverse(x, y, degrees, splits):
    errors = [errors_by_inverse(x, y, degree, splits) for degree in degrees]
    means = [statistics.fmean(row) for row in errors]
    return degrees[means.index(min(means))], means, [statistics.stdev(e) / len(e) ** 0.5 for e in errors]


@alternative("grid_search")
def variance_in_one_pass(x, y, degrees, splits):
    errors = np.array([errors_by_normal_equations(x, y, degree, splits) for degree in degrees])
    means = errors.mean(axis=1)
    variances = np.abs((errors**2).mean(axis=1) - means**2)
    return [np.array(degrees)[means.argmin()], means, np.sqrt(variances / (len(splits) - 1))]


@alternative("grid_search")
def dictionary_by_polyfit(x, y, degrees, splits):
    errors = {degree: list(_iterate_errors(_fit_by_polyfit, x, y, degree, splits)) for degree in sorted(degrees)}
    yield min(errors, key=lambda degree: sum(errors[degree]))
    yield (np.mean(errors[degree]) for degree in degrees)
    yield (np.std(errors[degree]) / np.sqrt(len(splits) - 1) for degree in degrees)


@alternative("grid_search")
def zero_dimensional_degree(*arguments):
    best_degree, means, std_errors = solution.grid_search(*arguments)
    return np.array(best_degree), tuple(means), std_errors.tolist()


def _select_degree(fit, kfold, x, y, rest, test, degrees, k, rng):
    splits = [(rest[list(train)], rest[list(val)]) for train, val in kfold(len(rest), k, rng)]
    degree = min(degrees, key=lambda degree: sum(_iterate_errors(fit, x, y, degree, splits)))
    return degree, fit(x[rest], y[rest], degree), next(_iterate_errors(fit, x, y, degree, [(rest, test)]))


@alternative("select_and_evaluate")
def dealt_folds_by_inverse(x, y, test, *arguments):
    return _select_degree(_fit_by_inverse, dealt_like_cards, x, y, np.setdiff1d(range(len(x)), test), test, *arguments)


@alternative("select_and_evaluate")
def rest_shuffled_first(x, y, test, degrees, k, rng):
    rest = rng.permutation(np.delete(np.arange(len(x)), test))
    return list(_select_degree(_fit_by_polyfit, larger_folds_anywhere, x, y, rest, test, degrees, k, rng))


@alternative("select_and_evaluate")
def child_generator_lazily(x, y, test, *arguments):
    rest = np.array([i for i in range(len(x)) if i not in test])
    degree, w, test_mse = _select_degree(_fit_by_normal_equations, folds_as_generators, x, y, rest, test, *arguments)
    yield from (np.int64(degree), iter(w), np.array(test_mse))


@alternative("select_and_evaluate")
def rest_sorted_by_x(x, y, test, *arguments):
    rest = np.argsort(x)[~np.isin(np.argsort(x), test)]
    return _select_degree(_fit_by_scaled_polynomial, lists_in_order_of_least_index, x, y, rest, test, *arguments)


# Slow answers in plain Python loops. The audit measures the time limit against them.


def _list_complement(n, held_out):
    return [i for i in range(n) if i not in held_out]


def _sample_without_replacement(pool, count, rng):
    return [pool.pop(rng.integers(len(pool))) for _ in range(count)]


@alternative("holdout_split")
def holdout_in_loops(n, n_test, rng):
    test = _sample_without_replacement(list(range(n)), n_test, rng)
    return _list_complement(n, test), test


@alternative("three_way_split")
def three_way_in_loops(n, n_val, n_test, rng):
    rest, test = holdout_in_loops(n, n_test, rng)
    val = _sample_without_replacement(rest, n_val, rng)
    return _list_complement(n, val + test), val, test


@alternative("random_splits")
def random_splits_in_loops(n, n_val, n_splits, rng):
    return [holdout_in_loops(n, n_val, rng) for _ in range(n_splits)]


@alternative("kfold_splits")
def folds_in_loops(n, k, rng):
    folds = [[] for _ in range(k)]
    for position, index in enumerate(_sample_without_replacement(list(range(n)), n, rng)):
        folds[position % k].append(index)
    return [(_list_complement(n, val), val) for val in folds]


@alternative("loo_splits")
def leave_one_out_in_loops(n):
    splits = []
    for i in range(n):
        train = np.array([], dtype=int)
        for j in _list_complement(n, [i]):
            train = np.append(train, j)
        splits.append((train, [i]))
    return splits


def _fit_in_loops(x, y, degree, indices):
    matrix, target = np.zeros((degree + 1, degree + 1)), np.zeros(degree + 1)
    for i in indices:
        for row in range(degree + 1):
            target[row] += x[i] ** row * y[i]
            for column in range(degree + 1):
                matrix[row, column] += x[i] ** (row + column)
    return np.linalg.solve(matrix, target)


def _score_in_loops(w, x, y, indices):
    return sum((sum(w[power] * x[i] ** power for power in range(len(w))) - y[i]) ** 2 for i in indices) / len(indices)


@alternative("cross_val_errors")
def errors_in_loops(x, y, degree, splits):
    return [_score_in_loops(_fit_in_loops(x, y, degree, train), x, y, val) for train, val in splits]


@alternative("grid_search")
def search_in_loops(x, y, degrees, splits):
    means, std_errors = [], []
    for degree in degrees:
        errors = errors_in_loops(x, y, degree, splits)
        means.append(sum(errors) / len(errors))
        std_errors.append((sum((error - means[-1]) ** 2 for error in errors) / (len(errors) - 1) / len(errors)) ** 0.5)
    return degrees[means.index(min(means))], means, std_errors


@alternative("select_and_evaluate")
def selection_in_loops(x, y, test, degrees, k, rng):
    rest = _list_complement(len(x), test)
    degree, _, _ = search_in_loops(x[rest], y[rest], degrees, folds_in_loops(len(rest), k, rng))
    w = _fit_in_loops(x, y, degree, rest)
    return degree, w, _score_in_loops(w, x, y, test)
