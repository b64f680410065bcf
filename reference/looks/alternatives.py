"""Other right answers. Each must earn full marks."""

import itertools
import math
import random

import looks_oracle
import numpy as np
import solution

from autograder.checks import alternative


def _compute_rmse(predict, x, y):
    return math.sqrt(np.mean((predict(x) - y) ** 2))


@alternative("score_variants")
def polyfit_zipped(train, test, fresh, n_variants, max_degree, subset_size, rng):
    subsets = [rng.permutation(len(train[0]))[:subset_size] for _ in range(n_variants)]
    fits = [np.poly1d(np.polyfit(train[0][s], train[1][s], rng.integers(max_degree) + 1)) for s in subsets]
    return zip(*((_compute_rmse(fit, *test), _compute_rmse(fit, *fresh)) for fit in fits), strict=True)


@alternative("score_variants")
def inverse_with_a_derived_generator(train, test, fresh, n_variants, max_degree, subset_size, rng):
    source, scores = random.Random(int(rng.integers(2**62))), np.empty((2, n_variants))
    for variant in range(n_variants):
        x, y = np.array(source.sample(list(zip(*train, strict=True)), subset_size)).T
        design = np.vander(x, source.randint(1, max_degree) + 1)
        fit = np.poly1d(np.linalg.inv(design.T @ design) @ design.T @ y)
        scores[:, variant] = _compute_rmse(fit, *test), _compute_rmse(fit, *fresh)
    return scores


@alternative("score_variants")
def all_at_once(train, test, fresh, n_variants, max_degree, subset_size, rng):
    subsets = rng.random((n_variants, len(train[0]))).argsort()[:, :subset_size]
    kept = np.arange(max_degree + 1) <= rng.integers(1, max_degree, (n_variants, 1, 1), endpoint=True)
    designs = looks_oracle.make_design_matrix(train[0], max_degree)[subsets] * kept
    weights = (np.linalg.pinv(designs) @ train[1][subsets, None])[..., 0]
    errors = (weights @ looks_oracle.make_design_matrix(x, max_degree).T - y for x, y in (test, fresh))
    return [np.sqrt(np.mean(error**2, axis=1)).tolist() for error in errors]


@alternative("score_variants")
def spawned_lazily(train, test, fresh, n_variants, max_degree, subset_size, rng):
    source, fits = rng.spawn(1)[0], []
    for degree in source.choice(range(1, max_degree + 1), n_variants):
        used = source.permutation(len(train[0])) < subset_size
        fits.append(np.polynomial.Polynomial.fit(train[0][used], train[1][used], degree))
    yield (_compute_rmse(fit, *test) for fit in fits)
    yield (_compute_rmse(fit, *fresh) for fit in fits)


@alternative("best_after_looks")
def running_minimum(test_rmse, true_rmse, looks):
    reported = np.minimum.accumulate(test_rmse)[np.array(looks) - 1]
    return np.array([reported, true_rmse[(test_rmse == reported[:, None]).argmax(axis=1)]])


@alternative("best_after_looks")
def built_in_min(test_rmse, true_rmse, looks):
    kept = [min(range(m), key=test_rmse.__getitem__) for m in looks]
    return [[float(scores[i]) for i in kept] for scores in (test_rmse, true_rmse)]


@alternative("best_after_looks")
def stable_sort_lazily(test_rmse, true_rmse, looks):
    order = np.argsort(test_rmse, kind="stable")
    return ((scores[order[order < m][0]] for m in looks) for scores in (test_rmse, true_rmse))


@alternative("best_after_looks")
def one_pass_zipped(test_rmse, true_rmse, looks):
    pairs = zip(test_rmse, true_rmse, strict=True)
    best = list(itertools.accumulate(pairs, lambda kept, new: new if new[0] < kept[0] else kept))
    return zip(*(best[m - 1] for m in looks), strict=True)


def _run_trial(score_variants, looks, noise, n_fresh, rng):
    x = np.concatenate([rng.permutation(20) / 19, rng.random(n_fresh)])
    data = np.array([x, np.sin(math.tau * x) + noise * rng.standard_normal(len(x))])
    scores = score_variants(*np.split(data, [14, 20], axis=1), max(looks), 5, 11, rng)
    return solution.best_after_looks(*map(np.array, scores), looks)


@alternative("simulate_looks")
def in_bulk(*arguments):
    return np.array(looks_oracle.simulate_trials(*arguments))


@alternative("simulate_looks")
def lists_by_inverse(looks, n_trials, noise, n_fresh, rng):
    trials = [_run_trial(inverse_with_a_derived_generator, looks, noise, n_fresh, rng) for _ in range(n_trials)]
    return [[list(trial[part]) for trial in trials] for part in (0, 1)]


@alternative("simulate_looks")
def a_generator_for_each_trial(looks, n_trials, noise, n_fresh, rng):
    trials = (_run_trial(solution.score_variants, looks, noise, n_fresh, child) for child in rng.spawn(n_trials))
    return zip(*trials, strict=True)


@alternative("simulate_looks")
def nested_generators(looks, n_trials, noise, n_fresh, rng):
    derived = np.random.default_rng(rng.integers(2**32))
    for table in looks_oracle.simulate_trials(looks, n_trials, noise, n_fresh, derived):
        yield (iter(row) for row in table)


# Slow answers in plain Python loops. The audit measures the time limit against them.


def _fit_in_loops(points, degree):
    matrix, target = [[0.0] * (degree + 1) for _ in range(degree + 1)], [0.0] * (degree + 1)
    for x, y in points:
        for row in range(degree + 1):
            target[row] += x**row * y
            for column in range(degree + 1):
                matrix[row][column] += x ** (row + column)
    return np.linalg.solve(matrix, target)


def _score_in_loops(w, x, y):
    total = 0
    for i in range(len(x)):
        prediction = 0
        for power in range(len(w)):
            prediction += w[power] * x[i] ** power
        total += (prediction - y[i]) ** 2
    return math.sqrt(total / len(x))


@alternative("score_variants")
def variants_in_loops(train, test, fresh, n_variants, max_degree, subset_size, rng):
    test_rmse, true_rmse = [], []
    for _ in range(n_variants):
        subset = rng.permutation(len(train[0]))[:subset_size]
        w = _fit_in_loops([(train[0][i], train[1][i]) for i in subset], rng.integers(1, max_degree + 1))
        test_rmse.append(_score_in_loops(w, *test))
        true_rmse.append(_score_in_loops(w, *fresh))
    return test_rmse, true_rmse


@alternative("best_after_looks")
def best_in_loops(test_rmse, true_rmse, looks):
    reported, true = [], []
    for m in looks:
        best = 0
        for i in range(m):
            if test_rmse[i] < test_rmse[best]:
                best = i
        reported.append(test_rmse[best])
        true.append(true_rmse[best])
    return reported, true


@alternative("simulate_looks")
def trials_in_loops(looks, n_trials, noise, n_fresh, rng):
    def sample_sine(x):
        return x, [math.sin(2 * math.pi * value) + rng.normal(0, noise) for value in x]

    reported, true = [], []
    for _ in range(n_trials):
        x = [i / 19 for i in rng.permutation(20)]
        fresh = sample_sine([rng.random() for _ in range(n_fresh)])
        scores = variants_in_loops(sample_sine(x[:14]), sample_sine(x[14:]), fresh, max(looks), 5, 11, rng)
        trial_reported, trial_true = best_in_loops(*scores, looks)
        reported.append(trial_reported)
        true.append(trial_true)
    return reported, true
