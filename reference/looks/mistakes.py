"""Known mistakes. Each must lose points, and a student whose function behaves like one gets its hint.

A mistake that shows only in a distribution has no hint, since many others would shift it the same way.
"""

import numpy as np
import solution
from looks_oracle import SINE_VALUES, draw_permutations, make_design_matrix, simulate_trials

from autograder.checks import mistake


def _score_fits(train, test, fresh, degrees, subsets, rcond=None):
    x, y = train
    weights = np.zeros((len(degrees), max(degrees) + 1))
    for w, degree, subset in zip(weights, degrees, subsets, strict=True):
        w[: degree + 1] = np.linalg.lstsq(make_design_matrix(x[subset], degree), y[subset], rcond=rcond)[0]
    return [
        np.sqrt(np.mean((weights @ make_design_matrix(a, max(degrees)).T - b) ** 2, axis=1)) for a, b in (test, fresh)
    ]


def _make_altered_answer(degrees=lambda d, rng: d, subsets=lambda s, rng: s, rcond=None):
    """Return a score_variants whose random choices are transformed by `degrees` and `subsets`."""

    def answer(train, test, fresh, n_variants, max_degree, subset_size, rng):
        chosen = draw_permutations((n_variants, len(train[0])), rng)[:, :subset_size]
        drawn = rng.integers(1, max_degree + 1, n_variants)
        return _score_fits(train, test, fresh, degrees(drawn, rng), subsets(chosen, rng), rcond)

    return answer


@mistake("score_variants", "You return mean squared errors. An RMSE is the square root of one.")
def no_square_root(*arguments):
    return np.square(solution.score_variants(*arguments))


@mistake("score_variants", "Your two arrays are the wrong way round: the scores on `test` come first.")
def true_scores_first(*arguments):
    return solution.score_variants(*arguments)[::-1]


@mistake("score_variants", "You return the length of the error vector, which grows with the number of points.")
def error_norms(train, test, fresh, *others):
    test_rmse, true_rmse = solution.score_variants(train, test, fresh, *others)
    return test_rmse * len(test[0]) ** 0.5, true_rmse * len(fresh[0]) ** 0.5


@mistake("score_variants", "Both your arrays are scores on `test`. The true score is the one on `fresh`.")
def fresh_ignored(train, test, fresh, *others):
    return solution.score_variants(train, test, test, *others)


@mistake("score_variants")
def a_fit_for_each_score(*arguments):
    return solution.score_variants(*arguments)[0], solution.score_variants(*arguments)[1]


@mistake("score_variants")
def never_the_highest_degree(train, test, fresh, n_variants, max_degree, subset_size, rng):
    return solution.score_variants(train, test, fresh, n_variants, max(max_degree - 1, 1), subset_size, rng)


@mistake("score_variants")
def degree_zero_too(*arguments):
    return _make_altered_answer(degrees=lambda d, rng: rng.integers(d.max() + 1, size=len(d)))(*arguments)


@mistake("score_variants")
def rounded_uniform_degree(*arguments):
    return _make_altered_answer(degrees=lambda d, rng: rng.uniform(1, d.max(), len(d)).round().astype(int))(*arguments)


@mistake("score_variants")
def degrees_shared_out_evenly(*arguments):
    return _make_altered_answer(degrees=lambda d, rng: rng.permutation(len(d)) % arguments[4] + 1)(*arguments)


@mistake("score_variants")
def with_replacement(*arguments):
    return _make_altered_answer(subsets=lambda s, rng: rng.integers(len(arguments[0][0]), size=s.shape))(*arguments)


@mistake("score_variants")
def one_subset_for_all(*arguments):
    return _make_altered_answer(subsets=lambda s, rng: s[[0] * len(s)])(*arguments)


@mistake("score_variants")
def subsets_are_runs(*arguments):
    return _make_altered_answer(subsets=lambda s, rng: s[:, :1] - np.arange(s.shape[1]))(*arguments)


@mistake("score_variants")
def truncated_svd(*arguments):
    return _make_altered_answer(rcond=1e-6)(*arguments)


@mistake("score_variants")
def own_seed(*arguments):
    return solution.score_variants(*arguments[:-1], np.random.default_rng(0))


@mistake("score_variants")
def single_precision_scores(*arguments):
    return np.float32(solution.score_variants(*arguments))


@mistake("best_after_looks", "Your true score is the lowest so far. The analyst cannot see the true scores.")
def lowest_true_score(test_rmse, true_rmse, looks):
    return [test_rmse[:m].min() for m in looks], [true_rmse[:m].min() for m in looks]


@mistake("best_after_looks", "You choose by the true score, which the analyst cannot see.")
def chosen_by_true_score(test_rmse, true_rmse, looks):
    return solution.best_after_looks(true_rmse, test_rmse, looks)[::-1]


@mistake("best_after_looks", "On a tie you keep the latest variant. Only a lower score replaces the one kept.")
def latest_on_a_tie(test_rmse, true_rmse, looks):
    kept = [m - 1 - test_rmse[:m][::-1].argmin() for m in looks]
    return test_rmse[kept], true_rmse[kept]


@mistake("best_after_looks", "You break ties by the true score, which the analyst cannot see.")
def ties_broken_by_true_score(test_rmse, true_rmse, looks):
    return np.transpose([min(zip(test_rmse[:m], true_rmse[:m], strict=True)) for m in looks])


@mistake("best_after_looks", "You look at one variant too many: m looks see the positions 0 to m - 1.")
def one_look_too_many(test_rmse, true_rmse, looks):
    return solution.best_after_looks(test_rmse, true_rmse, [m + 1 for m in looks])


@mistake("best_after_looks", "Your entries are in order of size of m. Keep the order of `looks`.")
def looks_sorted(test_rmse, true_rmse, looks):
    return solution.best_after_looks(test_rmse, true_rmse, sorted(looks))


@mistake("best_after_looks", "Your true score is the last variant's that was seen, not that of the one kept.")
def true_score_of_the_last(test_rmse, true_rmse, looks):
    return solution.best_after_looks(test_rmse, true_rmse, looks)[0], true_rmse[np.array(looks) - 1]


@mistake("best_after_looks")
def ties_within_rounding(test_rmse, true_rmse, looks):
    kept = [test_rmse[:m].round(12).argmin() for m in looks]
    return test_rmse[kept], true_rmse[kept]


@mistake("simulate_looks", "Your arrays have a row for each entry of `looks`. Each trial gets a row.")
def transposed(*arguments):
    return [table.T for table in simulate_trials(*arguments)]


@mistake("simulate_looks", "You return one number for each entry of `looks`. Return a row for every trial.")
def medians(*arguments):
    return np.median(simulate_trials(*arguments), axis=1)


@mistake("simulate_looks")
def a_run_for_each_look(looks, *others):
    return np.concatenate([simulate_trials([m], *others) for m in looks], axis=2)


@mistake("simulate_looks")
def columns_sorted(looks, *others):
    return simulate_trials(sorted(looks), *others)


@mistake("simulate_looks")
def a_split_for_each_variant(looks, n_trials, noise, n_fresh, rng):
    y = SINE_VALUES + rng.normal(0, noise, (n_trials, 20))
    runs = [simulate_trials([1], n_trials, noise, n_fresh, rng, y=lambda _: y) for _ in range(max(looks))]
    trials = np.concatenate(runs, axis=2).swapaxes(0, 1)
    return np.swapaxes([solution.best_after_looks(*trial, looks) for trial in trials], 0, 1)


@mistake("simulate_looks")
def noise_as_variance(looks, n_trials, noise, n_fresh, rng):
    return simulate_trials(looks, n_trials, noise**0.5, n_fresh, rng)


@mistake("simulate_looks")
def n_fresh_ignored(looks, n_trials, noise, n_fresh, rng):
    return simulate_trials(looks, n_trials, noise, 100, rng)


@mistake("simulate_looks")
def noise_drawn_once(*arguments):
    return simulate_trials(*arguments, y=lambda p: p["y"][:1].repeat(len(p["y"]), axis=0))


@mistake("simulate_looks")
def fresh_points_drawn_once(*arguments):
    return simulate_trials(*arguments, x_fresh=lambda p: p["x_fresh"][:1], y_fresh=lambda p: p["y_fresh"][:1])


@mistake("simulate_looks")
def fresh_points_without_noise(*arguments):
    return simulate_trials(*arguments, y_fresh=lambda p: np.sin(2 * np.pi * p["x_fresh"]))


@mistake("simulate_looks")
def five_test_points(*arguments):
    return simulate_trials(*arguments, test=lambda p: p["test"][:, :5])


@mistake("simulate_looks")
def ten_points_in_a_subset(*arguments):
    return simulate_trials(*arguments, subset_indices=lambda p: p["subset_indices"][..., :10])


@mistake("simulate_looks")
def degrees_up_to_four(*arguments):
    return simulate_trials(*arguments, degrees=lambda p: arguments[-1].integers(1, 5, p["degrees"].shape))


@mistake("simulate_looks")
def same_seed_on_every_call(*arguments):
    return simulate_trials(*arguments[:-1], np.random.default_rng(0))


def _route_through_global_generator(rng):
    np.random.seed(rng.integers(2**32))
    return np.random.default_rng(np.random.randint(2**31))


@mistake("score_variants")
def variants_by_global_seed(*arguments):
    return solution.score_variants(*arguments[:-1], _route_through_global_generator(arguments[-1]))


@mistake("simulate_looks")
def trials_by_global_seed(*arguments):
    return simulate_trials(*arguments[:-1], _route_through_global_generator(arguments[-1]))
