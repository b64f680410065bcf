"""Known mistakes. Each must lose points, and a student whose function behaves like one gets its hint.

Faults of randomness get none: many causes look alike, and the check's own message says what was seen.
"""

import copy

import numpy as np
import solution
from solution import _compute_mse, _fit_polynomial, _get_complement

from autograder.checks import mistake

TRAIN_COMES_FIRST = "Your two parts have each other's sizes. The training indices come first."


def _split_at(order, size):
    return order[size:], order[:size]


def _make_splits(folds, n):
    return [(_get_complement(val, n), val) for val in folds]


def _shuffle_with_bias(n, rng):
    order = list(range(n))
    for i, j in enumerate(rng.integers(n, size=n).tolist()):
        order[i], order[j] = order[j], order[i]
    return np.array(order)


@mistake("holdout_split", TRAIN_COMES_FIRST)
def held_out_first(n, n_test, rng):
    return solution.holdout_split(n, n_test, rng)[::-1]


@mistake("holdout_split", "Your train is one index short. A slice includes its start and stops before its end.")
def slice_loses_a_point(n, n_test, rng):
    order = rng.permutation(n)
    return order[n_test + 1 :], order[:n_test]


@mistake("holdout_split")
def masks(n, n_test, rng):
    is_test = rng.permutation(n) < n_test
    return ~is_test, is_test


@mistake("holdout_split")
def drawn_with_replacement(n, n_test, rng):
    test = rng.choice(n, n_test)
    return _get_complement(test, n), test


@mistake("holdout_split")
def never_shuffled(n, n_test, rng):
    return _split_at(np.arange(n), n_test)


@mistake("holdout_split")
def global_generator(n, n_test, rng):
    return _split_at(np.random.permutation(n), n_test)


@mistake("holdout_split")
def rng_never_advanced(n, n_test, rng):
    return solution.holdout_split(n, n_test, copy.deepcopy(rng))


@mistake("holdout_split")
def rotated(n, n_test, rng):
    return _split_at(np.roll(np.arange(n), rng.integers(n)), n_test)


@mistake("holdout_split")
def biased_shuffle(n, n_test, rng):
    return _split_at(_shuffle_with_bias(n, rng), n_test)


@mistake("holdout_split")
def size_from_a_fraction(n, n_test, rng):
    return _split_at(rng.permutation(n), int(n_test / n * n))


@mistake("holdout_split")
def short_integers(n, n_test, rng):
    return _split_at(rng.permutation(n).astype(np.int16), n_test)


@mistake("three_way_split", "Your parts have the right sizes in the wrong order. It is train, val, test.")
def val_and_test_swapped(n, n_val, n_test, rng):
    return solution.three_way_split(n, n_test, n_val, rng)


@mistake("three_way_split", "Your train is too large by n_val. The validation indices must leave it too.")
def val_stays_in_train(n, n_val, n_test, rng):
    rest, test = solution.holdout_split(n, n_test, rng)
    return rest, rest[:n_val], test


@mistake("three_way_split")
def positions_within_the_rest(n, n_val, n_test, rng):
    rest, test = solution.holdout_split(n, n_test, rng)
    return *solution.holdout_split(len(rest), n_val, rng), test


@mistake("three_way_split")
def val_from_a_sorted_rest(n, n_val, n_test, rng):
    rest, test = solution.holdout_split(n, n_test, rng)
    return *_split_at(np.sort(rest), n_val), test


@mistake("three_way_split")
def held_out_sorted_before_the_cut(n, n_val, n_test, rng):
    train, held_out = solution.holdout_split(n, n_val + n_test, rng)
    return train, *_split_at(np.sort(held_out), n_test)


@mistake("three_way_split")
def own_seed(n, n_val, n_test, rng):
    return solution.three_way_split(n, n_val, n_test, np.random.default_rng(42))


@mistake("three_way_split")
def only_a_hundred_seeds(n, n_val, n_test, rng):
    return solution.three_way_split(n, n_val, n_test, np.random.default_rng(rng.integers(100)))


@mistake("random_splits", TRAIN_COMES_FIRST)
def val_first_in_each_pair(*arguments):
    return [split[::-1] for split in solution.random_splits(*arguments)]


@mistake("random_splits", "You return one pair too few.")
def one_split_short(n, n_val, n_splits, rng):
    return solution.random_splits(n, n_val, n_splits - 1, rng)


@mistake("random_splits")
def one_split_repeated(n, n_val, n_splits, rng):
    return [solution.holdout_split(n, n_val, rng)] * n_splits


@mistake("random_splits")
def views_of_one_array(n, n_val, n_splits, rng):
    order, splits = np.arange(n), []
    for _ in range(n_splits):
        rng.shuffle(order)
        splits.append(_split_at(order, n_val))
    return splits


@mistake("random_splits")
def windows_on_one_permutation(n, n_val, n_splits, rng):
    order = rng.permutation(n)
    return [_split_at(np.roll(order, -i * n_val), n_val) for i in range(n_splits)]


@mistake("random_splits")
def seeded_by_position(n, n_val, n_splits, rng):
    return [solution.holdout_split(n, n_val, np.random.default_rng(i)) for i in range(n_splits)]


@mistake("random_splits")
def first_split_unshuffled(n, n_val, n_splits, rng):
    return [_split_at(np.arange(n), n_val), *solution.random_splits(n, n_val, n_splits - 1, rng)]


@mistake("kfold_splits", "When k does not divide n, the indices that are left over are in no fold.")
def remainder_dropped(n, k, rng):
    return _make_splits(rng.permutation(n)[: n - n % k].reshape(k, -1), n)


@mistake("kfold_splits", "When k does not divide n, share out what is left over: one more index to a fold.")
def remainder_in_the_last_fold(n, k, rng):
    return _make_splits(np.split(rng.permutation(n), n // k * np.arange(1, k)), n)


@mistake("kfold_splits")
def fold_size_rounded_up(n, k, rng):
    return _make_splits(np.split(rng.permutation(n), -(-n // k) * np.arange(1, k)), n)


@mistake("kfold_splits")
def folds_overlap(n, k, rng):
    return solution.random_splits(n, n // k, k, rng)


@mistake("kfold_splits")
def trains_on_the_fold(n, k, rng):
    return [split[::-1] for split in solution.kfold_splits(n, k, rng)]


@mistake("kfold_splits")
def deletes_by_position(n, k, rng):
    order = rng.permutation(n)
    return [(np.delete(order, val), val) for val in np.array_split(order, k)]


@mistake("kfold_splits")
def blocks_shuffled_whole(n, k, rng):
    blocks = np.array_split(np.arange(n), k)
    return _make_splits([blocks[i] for i in rng.permutation(k)], n)


@mistake("kfold_splits")
def neighbours_kept_apart(n, k, rng):
    fold_of = np.concatenate([rng.permutation(k) for _ in range(0, n, k)])[:n]
    return _make_splits([np.flatnonzero(fold_of == fold) for fold in range(k)], n)


@mistake("kfold_splits")
def folds_from_a_biased_shuffle(n, k, rng):
    return _make_splits(np.array_split(_shuffle_with_bias(n, rng), k), n)


@mistake("kfold_splits")
def global_generator_reseeded(n, k, rng):
    np.random.seed(0)
    return _make_splits(np.array_split(np.random.permutation(n), k), n)


@mistake("loo_splits", "Your val is a bare number. It should be a sequence that holds that one index.")
def bare_index(n):
    return [(_get_complement(i, n), i) for i in range(n)]


@mistake("loo_splits", TRAIN_COMES_FIRST)
def left_out_first(n):
    return [split[::-1] for split in solution.loo_splits(n)]


@mistake("loo_splits", "The last index is never held out. There are n pairs.")
def last_pair_missing(n):
    return solution.loo_splits(n)[:-1]


@mistake("loo_splits", "The index that you hold out is still in train.")
def nothing_left_out(n):
    return [(np.arange(n), [i]) for i in range(n)]


@mistake("loo_splits", "Your indices are floats. What is the dtype of each array that you build?")
def joined_to_an_empty_list(n):
    return [(np.concatenate([list(range(i)), list(range(i + 1, n))]), [i]) for i in range(n)]


@mistake("loo_splits")
def shuffled_pairs(n):
    return solution.kfold_splits(n, n, np.random.default_rng(0))


@mistake("loo_splits")
def one_byte_indices(n):
    return [(train.astype(np.uint8), val.astype(np.uint8)) for train, val in solution.loo_splits(n)]


def _compute_residuals(x, y, degree, splits):
    return [np.polyval(_fit_polynomial(x[train], y[train], degree)[::-1], x[val]) - y[val] for train, val in splits]


@mistake("cross_val_errors", "These are root-mean-square errors. This assignment takes no square root.")
def root_taken(*arguments):
    return np.sqrt(solution.cross_val_errors(*arguments))


@mistake("cross_val_errors", "You add up the squared errors. Take their mean over val.")
def squares_summed(*arguments):
    return [miss @ miss for miss in _compute_residuals(*arguments)]


@mistake("cross_val_errors", "You average over the splits. Return one error for each.")
def splits_averaged(*arguments):
    return solution.cross_val_errors(*arguments).mean()


@mistake("cross_val_errors", "You score each fit on the points that it was fitted to. Score it on val.")
def scored_on_train(x, y, degree, splits):
    return solution.cross_val_errors(x, y, degree, [(train, train) for train, _ in splits])


@mistake("cross_val_errors", "You fit all the points, so the fit has seen val. Fit those in train alone.")
def fitted_to_everything(x, y, degree, splits):
    return solution.cross_val_errors(x, y, degree, [(np.arange(len(x)), val) for _, val in splits])


@mistake("cross_val_errors", "You train on everything outside val. Use train as it is given.")
def train_is_the_complement(x, y, degree, splits):
    return solution.cross_val_errors(x, y, degree, _make_splits([val for _, val in splits], len(x)))


@mistake("cross_val_errors", "Your fit and your predictions disagree on which weight is the constant.")
def weights_read_backwards(x, y, degree, splits):
    return [_compute_mse(_fit_polynomial(x[train], y[train], degree)[::-1], x[val], y[val]) for train, val in splits]


@mistake("cross_val_errors", "A column minus a flat vector is a table, so you compare every pair of points.")
def column_minus_vector(x, y, degree, splits):
    misses = zip(_compute_residuals(x, y, degree, splits), splits, strict=True)
    return [np.mean(((miss + y[val])[:, None] - y[val]) ** 2) for miss, (_, val) in misses]


@mistake("cross_val_errors")
def right_only_up_to_a_line(x, y, degree, splits):
    return solution.cross_val_errors(x, y, min(degree, 1), splits)


@mistake("cross_val_errors")
def shuffles_the_callers_arrays(x, y, degree, splits):
    for train, _ in splits:
        np.random.default_rng(0).shuffle(train)
    return solution.cross_val_errors(x, y, degree, splits)


@mistake("cross_val_errors")
def single_precision(*arguments):
    return solution.cross_val_errors(*arguments).astype(np.float32)


@mistake("grid_search", "Your best_degree is a position in `degrees`. Return the degree that stands there.")
def position_for_degree(*arguments):
    _, means, std_errors = solution.grid_search(*arguments)
    return means.argmin(), means, std_errors


@mistake("grid_search", "You pick the degree with the highest mean. These are errors, so low is good.")
def highest_mean_wins(x, y, degrees, splits):
    _, means, std_errors = solution.grid_search(x, y, degrees, splits)
    return degrees[means.argmax()], means, std_errors


@mistake("grid_search", "Your standard deviation divides by the number of splits. A sample's divides by one less.")
def population_deviation(x, y, degrees, splits):
    best, means, std_errors = solution.grid_search(x, y, degrees, splits)
    return best, means, std_errors * np.sqrt(1 - 1 / len(splits))


@mistake("grid_search", "These are the errors' standard deviations. Their mean varies less than they do.")
def deviation_for_error(x, y, degrees, splits):
    best, means, std_errors = solution.grid_search(x, y, degrees, splits)
    return best, means, std_errors * np.sqrt(len(splits))


@mistake("grid_search", "Your entries are in order of degree. Keep the order of `degrees` as it is given.")
def degrees_sorted(x, y, degrees, splits):
    return solution.grid_search(x, y, sorted(degrees), splits)


@mistake("grid_search", "Your means weight each split by the size of its val. Every split counts alike.")
def weighted_by_size(x, y, degrees, splits):
    means = [np.mean(np.concatenate(_compute_residuals(x, y, degree, splits)) ** 2) for degree in degrees]
    return degrees[np.argmin(means)], means, solution.grid_search(x, y, degrees, splits)[2]


@mistake("grid_search")
def simplest_within_one_standard_error(x, y, degrees, splits):
    _, means, std_errors = solution.grid_search(x, y, degrees, splits)
    return np.array(degrees)[means <= means.min() + std_errors[means.argmin()]].min(), means, std_errors


def _select_on_splits(splits_for, x, y, test, degrees):
    """Right but for the splits, which `splits_for(n)` makes anew for each degree."""
    rest = _get_complement(test, len(x))
    errors = [solution.cross_val_errors(x[rest], y[rest], d, splits_for(len(rest))).mean() for d in degrees]
    return _refit_and_score(degrees[np.argmin(errors)], x, y, rest, test)


def _refit_and_score(degree, x, y, train, test):
    w = _fit_polynomial(x[train], y[train], degree)
    return degree, w, _compute_mse(w, x[test], y[test])


@mistake("select_and_evaluate", "Your weights are highest power first. The constant comes first.")
def highest_power_first(*arguments):
    degree, w, test_mse = solution.select_and_evaluate(*arguments)
    return degree, w[::-1], test_mse


@mistake("select_and_evaluate", "Your score is a root-mean-square error. Take no square root.")
def root_of_the_score(*arguments):
    degree, w, test_mse = solution.select_and_evaluate(*arguments)
    return degree, w, np.sqrt(test_mse)


@mistake("select_and_evaluate", "Your final fit includes the test points, so the score is no longer honest.")
def refitted_to_everything(x, y, test, *arguments):
    return _refit_and_score(solution.select_and_evaluate(x, y, test, *arguments)[0], x, y, np.arange(len(x)), test)


@mistake("select_and_evaluate")
def cross_validated_on_everything(x, y, test, degrees, k, rng):
    degree, _, _ = solution.grid_search(x, y, degrees, solution.kfold_splits(len(x), k, rng))
    return _refit_and_score(degree, x, y, _get_complement(test, len(x)), test)


@mistake("select_and_evaluate")
def chosen_by_test_error(x, y, test, degrees, k, rng):
    return min(
        (_refit_and_score(d, x, y, _get_complement(test, len(x)), test) for d in degrees), key=lambda fit: fit[2]
    )


@mistake("select_and_evaluate")
def chosen_by_training_error(x, y, test, degrees, k, rng):
    return _select_on_splits(lambda n: [(np.arange(n), np.arange(n))], x, y, test, degrees)


@mistake("select_and_evaluate")
def one_holdout(x, y, test, degrees, k, rng):
    splits = solution.kfold_splits(len(x) - len(test), k, rng)
    return _select_on_splits(lambda n: splits[:1], x, y, test, degrees)


@mistake("select_and_evaluate")
def new_folds_for_each_degree(x, y, test, degrees, k, rng):
    return _select_on_splits(lambda n: solution.kfold_splits(n, k, rng), x, y, test, degrees)


@mistake("select_and_evaluate")
def unshuffled_folds(x, y, test, degrees, k, rng):
    return _select_on_splits(lambda n: _make_splits(np.array_split(np.arange(n), k), n), x, y, test, degrees)


@mistake("select_and_evaluate")
def always_five_folds(x, y, test, degrees, k, rng):
    return solution.select_and_evaluate(x, y, test, degrees, min(5, len(x) - len(test)), rng)


@mistake("select_and_evaluate")
def locked_away_by_value(x, y, test, degrees, k, rng):
    degree, _, _ = solution.select_and_evaluate(x, y, test, degrees, k, rng)
    return _refit_and_score(degree, x, y, ~np.isin(x, x[test]), test)


def _fit_by_truncated_svd(x, y, degree):
    return np.linalg.lstsq(np.vander(x, degree + 1, increasing=True), y, rcond=1e-6)[0]


@mistake("cross_val_errors")
def errors_by_truncated_svd(x, y, degree, splits):
    return [_compute_mse(_fit_by_truncated_svd(x[train], y[train], degree), x[val], y[val]) for train, val in splits]


@mistake("grid_search")
def search_by_truncated_svd(x, y, degrees, splits):
    errors = np.array([errors_by_truncated_svd(x, y, degree, splits) for degree in degrees])
    means = errors.mean(axis=1)
    return degrees[means.argmin()], means, errors.std(axis=1, ddof=1) / np.sqrt(len(splits))


@mistake("select_and_evaluate")
def refit_by_truncated_svd(x, y, test, *arguments):
    degree, rest = solution.select_and_evaluate(x, y, test, *arguments)[0], _get_complement(test, len(x))
    w = _fit_by_truncated_svd(x[rest], y[rest], degree)
    return degree, w, _compute_mse(w, x[test], y[test])


def _route_through_global_generator(rng):
    np.random.seed(rng.integers(2**32))
    return np.random.default_rng(np.random.randint(2**31))


@mistake("holdout_split")
def holdout_by_global_seed(*arguments):
    return solution.holdout_split(*arguments[:-1], _route_through_global_generator(arguments[-1]))


@mistake("three_way_split")
def three_way_by_global_seed(*arguments):
    return solution.three_way_split(*arguments[:-1], _route_through_global_generator(arguments[-1]))


@mistake("random_splits")
def splits_by_global_seed(*arguments):
    return solution.random_splits(*arguments[:-1], _route_through_global_generator(arguments[-1]))


@mistake("kfold_splits")
def folds_by_global_seed(*arguments):
    return solution.kfold_splits(*arguments[:-1], _route_through_global_generator(arguments[-1]))


@mistake("select_and_evaluate")
def selection_by_global_seed(*arguments):
    return solution.select_and_evaluate(*arguments[:-1], _route_through_global_generator(arguments[-1]))
