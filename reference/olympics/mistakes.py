"""Known mistakes. Each must lose points, and a student whose function behaves like one gets its hint."""

import math

import numpy as np
import solution

from autograder.checks import mistake

SUM = "You add the squared errors up. A risk is their mean."
ROOT = "You take a square root. A risk is a mean squared error, not an RMSE."
MASKS = "You return masks of True and False. A split holds the positions where they are True."
YEARS = "You return the years themselves. A split holds their positions in `years`."
SORTED = "Your split is right only if the years are sorted. The indices must point into `years` as given."
SWAPPED = "Your two parts are the wrong way round: `train` comes first."
LEAK = "Your fit sees the points that it is scored on. They must stay out of it."


def _fit_least_squares(Phi, y):
    return np.linalg.lstsq(Phi, y)[0]


def _fit_with_jitter(Phi, y):
    return np.linalg.solve(Phi.T @ Phi + 1e-12 * np.eye(Phi.shape[1]), Phi.T @ y)


@mistake("polynomial_basis", "Your columns run from the highest power down. The column of ones comes first.")
def columns_reversed(x, degree, offset, scale):
    return np.vander((x - offset) / scale, degree + 1)


@mistake("polynomial_basis", "Your last column is missing. How many powers are there from 0 up to `degree`?")
def one_column_short(x, degree, offset, scale):
    return solution.polynomial_basis(x, degree, offset, scale)[:, :-1]


@mistake("polynomial_basis", "The column of ones is missing: z to the power 0 is a column too.")
def no_constant_column(x, degree, offset, scale):
    return solution.polynomial_basis(x, degree, offset, scale)[:, 1:]


@mistake("polynomial_basis", "You take powers of x itself, and never use `offset` or `scale`.")
def raw_powers(x, degree, offset, scale):
    return solution.polynomial_basis(x, degree, 0, 1)


@mistake("polynomial_basis", "Only the offset gets divided by `scale`. Are some brackets missing?")
def no_brackets(x, degree, offset, scale):
    return np.vander(x - offset / scale, degree + 1, increasing=True)


@mistake("polynomial_basis", "At degree 0 you return a flat vector. It needs the shape (n, 1).")
def flat_at_degree_zero(x, degree, offset, scale):
    return solution.polynomial_basis(x, degree, offset, scale) if degree else np.ones(len(x))


@mistake("polynomial_basis")
def shifts_in_place(x, degree, offset, scale):
    x -= offset
    return solution.polynomial_basis(x, degree, 0, scale)


@mistake("polynomial_basis")
def guarded_scale(x, degree, offset, scale):
    return solution.polynomial_basis(x, degree, offset, scale + 1e-12)


@mistake("empirical_risk", SUM)
def summed_loss(w, Phi, y):
    return np.sum((y - Phi @ w) ** 2)


@mistake("empirical_risk", ROOT)
def root_of_the_loss(w, Phi, y):
    return math.sqrt(solution.empirical_risk(w, Phi, y))


@mistake("empirical_risk", "You average the errors and then square, so they cancel. Square each one first.")
def squared_mean(w, Phi, y):
    return np.mean(y - Phi @ w) ** 2


@mistake("empirical_risk", "You subtract a column from a flat vector, which gives a table of all the pairs.")
def column_minus_vector(w, Phi, y):
    return np.mean((y[:, None] - Phi @ w) ** 2)


@mistake("empirical_risk", "Your risk is half of what it should be. This loss has no factor of 1/2.")
def halved(w, Phi, y):
    return solution.empirical_risk(w, Phi, y) / 2


@mistake("empirical_risk", "You fit weights of your own. Score the `w` that you are given.")
def refits(w, Phi, y):
    return solution.empirical_risk(_fit_least_squares(Phi, y), Phi, y)


@mistake("empirical_risk")
def single_precision_risk(w, Phi, y):
    return np.float32(solution.empirical_risk(w, Phi, y))


@mistake("estimate_risk", SUM)
def summed_estimate(predict, draw, n_samples):
    return solution.estimate_risk(predict, draw, n_samples) * n_samples


@mistake("estimate_risk", ROOT)
def root_of_the_estimate(predict, draw, n_samples):
    return math.sqrt(solution.estimate_risk(predict, draw, n_samples))


@mistake("estimate_risk", "You take the variance of the errors, which forgives a model that is always too low.")
def variance_of_the_errors(predict, draw, n_samples):
    x, y = draw(n_samples)
    return np.var(y - predict(x))


@mistake("estimate_risk")
def x_and_y_from_different_draws(predict, draw, n_samples):
    return np.mean((draw(n_samples)[1] - predict(draw(n_samples)[0])) ** 2)


@mistake("estimate_risk")
def fractional_batches(predict, draw, n_samples):
    return np.mean([solution.estimate_risk(predict, draw, n_samples / 2) for _ in range(2)])


@mistake("estimate_risk")
def mean_of_unequal_batches(predict, draw, n_samples):
    sizes = [min(10_000, n_samples - start) for start in range(0, n_samples, 10_000)]
    return np.mean([solution.estimate_risk(predict, draw, size) for size in sizes])


@mistake("estimate_risk")
def capped_sample(predict, draw, n_samples):
    return solution.estimate_risk(predict, draw, min(n_samples, 1000))


@mistake("extrapolation_split", "You validate on `last_train_year` itself. It is the last year of training.")
def cut_year_held_out(years, last_train_year):
    return np.flatnonzero(years < last_train_year), np.flatnonzero(years >= last_train_year)


@mistake("extrapolation_split", "`last_train_year` itself is in neither of your parts.")
def cut_year_lost(years, last_train_year):
    return np.flatnonzero(years < last_train_year), np.flatnonzero(years > last_train_year)


@mistake("extrapolation_split", MASKS)
def masks(years, last_train_year):
    return years <= last_train_year, years > last_train_year


@mistake("extrapolation_split", YEARS)
def years_not_indices(years, last_train_year):
    return years[years <= last_train_year], years[years > last_train_year]


@mistake("extrapolation_split", SORTED)
def counts_the_early_years(years, last_train_year):
    return solution.extrapolation_split(np.sort(years), last_train_year)


@mistake("extrapolation_split", SWAPPED)
def future_first(years, last_train_year):
    return solution.extrapolation_split(years, last_train_year)[::-1]


@mistake("extrapolation_split", "Each part is wrapped in one more layer. `np.where` returns a tuple of arrays.")
def tuples_from_where(years, last_train_year):
    return np.where(years <= last_train_year), np.where(years > last_train_year)


@mistake("extrapolation_split")
def whole_years(years, last_train_year):
    return solution.extrapolation_split(years.astype(int), last_train_year)


def _hold_out_ranks(years, ranks):
    order = np.argsort(years)
    return np.delete(order, ranks), order[ranks]


@mistake("interpolation_split", "You hold out the latest year when it falls on a step. Nothing lies beyond it.")
def latest_year_held_out(years, step):
    return _hold_out_ranks(years, np.s_[step::step])


@mistake("interpolation_split", "You hold out rank 0, the earliest year. Nothing lies before it.")
def earliest_year_held_out(years, step):
    return _hold_out_ranks(years, np.s_[:-1:step])


@mistake("interpolation_split", "Your held-out years come one rank too early. Ranks start from 0.")
def ranks_from_one(years, step):
    return _hold_out_ranks(years, np.s_[step - 1 : -1 : step])


@mistake("interpolation_split", "You keep back the last step even when it is not the latest year.")
def last_step_always_dropped(years, step):
    return _hold_out_ranks(years, np.arange(step, len(years), step)[:-1])


@mistake("interpolation_split", SORTED)
def positions_as_ranks(years, step):
    return solution.interpolation_split(np.sort(years), step)


@mistake("interpolation_split", "`argsort` gives the index of each rank, not the rank of each index.")
def argsort_as_ranks(years, step):
    return solution.interpolation_split(np.argsort(years), step)


@mistake("interpolation_split", SWAPPED)
def held_out_first(years, step):
    return solution.interpolation_split(years, step)[::-1]


@mistake("interpolation_split")
def sorts_in_place(years, step):
    years.sort()
    return solution.interpolation_split(years, step)


@mistake("holdout_risk", LEAK)
def fits_on_everything(Phi, y, train, val):
    return solution.holdout_risk(Phi, y, np.arange(len(y)), val)


@mistake("holdout_risk", "You score the fit on its own training rows. The risk is measured on `val`.")
def training_risk(Phi, y, train, val):
    return solution.holdout_risk(Phi, y, train, train)


@mistake("holdout_risk", "You train on everything outside `val`. Use `train` as it is given.")
def trains_on_the_rest(Phi, y, train, val):
    return solution.holdout_risk(Phi, y, np.delete(np.arange(len(y)), val), val)


@mistake("holdout_risk", SUM)
def summed_holdout(Phi, y, train, val):
    return solution.holdout_risk(Phi, y, train, val) * len(val)


@mistake("holdout_risk", ROOT)
def root_of_the_holdout(Phi, y, train, val):
    return math.sqrt(solution.holdout_risk(Phi, y, train, val))


@mistake("holdout_risk", "You add a constant column of your own. `Phi` holds all the features already.")
def extra_intercept(Phi, y, train, val):
    return solution.holdout_risk(np.column_stack([np.ones(len(y)), Phi]), y, train, val)


@mistake("holdout_risk")
def stabilised_holdout(Phi, y, train, val):
    return solution.empirical_risk(_fit_with_jitter(Phi[train], y[train]), Phi[val], y[val])


@mistake("holdout_risk")
def small_singular_values_cut(Phi, y, train, val):
    return solution.empirical_risk(np.linalg.lstsq(Phi[train], y[train], rcond=1e-6)[0], Phi[val], y[val])


def _compute_residuals_and_leverages(Phi, y):
    return y - Phi @ _fit_least_squares(Phi, y), np.sum(Phi * np.linalg.pinv(Phi).T, axis=1)


@mistake("loo_risk", LEAK)
def nothing_left_out(Phi, y):
    return solution.empirical_risk(_fit_least_squares(Phi, y), Phi, y)


@mistake("loo_risk", SUM)
def summed_leave_one_out(Phi, y):
    return solution.loo_risk(Phi, y) * len(y)


@mistake("loo_risk", ROOT)
def root_of_leave_one_out(Phi, y):
    return math.sqrt(solution.loo_risk(Phi, y))


@mistake("loo_risk", "The leverage corrects each residual, so the correction belongs inside the square.")
def correction_not_squared(Phi, y):
    residuals, leverages = _compute_residuals_and_leverages(Phi, y)
    return np.mean(residuals**2 / (1 - leverages))


@mistake("loo_risk", "You correct every point by the average leverage. Each point has its own.")
def average_leverage(Phi, y):
    residuals, leverages = _compute_residuals_and_leverages(Phi, y)
    return np.mean((residuals / (1 - leverages.mean())) ** 2)


@mistake("loo_risk", "The last point is never left out. Where does your loop stop?")
def last_point_skipped(Phi, y):
    residuals, leverages = _compute_residuals_and_leverages(Phi, y)
    return np.mean((residuals / (1 - leverages))[:-1] ** 2)


@mistake("loo_risk")
def clipped_leverage(Phi, y):
    residuals, leverages = _compute_residuals_and_leverages(Phi, y)
    return np.mean((residuals / np.maximum(1 - leverages, 1e-8)) ** 2)


def _compute_fold_risks(Phi, y, fold_of):
    return [solution.holdout_risk(Phi, y, fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)]


@mistake("kfold_risk", "You average over points, so larger folds count for more. Every fold counts alike.")
def pooled(Phi, y, fold_of):
    return np.average(_compute_fold_risks(Phi, y, fold_of), weights=np.bincount(fold_of))


@mistake("kfold_risk", "The last fold is never held out. The folds are numbered from 0, so how many are there?")
def last_fold_skipped(Phi, y, fold_of):
    return np.mean(_compute_fold_risks(Phi, y, fold_of)[:-1])


@mistake("kfold_risk", "You add the folds' risks up. Take their mean.")
def summed_folds(Phi, y, fold_of):
    return sum(_compute_fold_risks(Phi, y, fold_of))


@mistake("kfold_risk", "You fit on one fold and score on the others. It is the other way round.")
def trains_on_the_fold(Phi, y, fold_of):
    return np.mean([solution.holdout_risk(Phi, y, fold_of == f, fold_of != f) for f in np.unique(fold_of)])


@mistake("kfold_risk", LEAK)
def one_fit_for_all_folds(Phi, y, fold_of):
    return np.mean([solution.holdout_risk(Phi, y, fold_of >= 0, fold_of == f) for f in np.unique(fold_of)])


@mistake("kfold_risk", "You make folds of your own. `fold_of` says which fold each point is in.")
def own_folds(Phi, y, fold_of):
    return solution.kfold_risk(Phi, y, np.sort(np.arange(len(y)) % (fold_of.max() + 1)))


@mistake("kfold_risk")
def median_of_the_folds(Phi, y, fold_of):
    return np.median(_compute_fold_risks(Phi, y, fold_of))


@mistake("bias_variance", "Your variance divides by one less than the number of models, so the parts do not add up.")
def sample_variance(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var(axis=0, ddof=1).mean()


@mistake("bias_variance", "Your variance is across points. It should be across models, at each point.")
def variance_across_points(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var(axis=1).mean()


@mistake("bias_variance", "You take one variance of the whole table. Each point has an average of its own.")
def variance_of_everything(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var()


@mistake("bias_variance", "You average the bias over points before squaring it, so biases of opposite sign cancel.")
def bias_averaged_first(predictions, truth):
    return np.mean(predictions - truth) ** 2, solution.bias_variance(predictions, truth)[1]


@mistake("bias_variance", "Your squared bias is the whole mean squared error. Bias is the average model's error.")
def error_as_bias(predictions, truth):
    return np.mean((predictions - truth) ** 2), solution.bias_variance(predictions, truth)[1]


@mistake("bias_variance", "Your two numbers are the wrong way round: the squared bias comes first.")
def variance_first(predictions, truth):
    return solution.bias_variance(predictions, truth)[::-1]


@mistake("bias_variance", "You return a value for each point. Average each part over the points.")
def not_averaged(predictions, truth):
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)


def _compute_probability(Phi, y, phi_new, pace, spread):
    """`spread` turns the residuals into a standard deviation."""
    w = _fit_least_squares(Phi, y)
    return math.erfc((pace - phi_new @ w) / spread(y - Phi @ w) / math.sqrt(2)) / 2


@mistake("win_probability", "You give the chance of losing. The runner wins when the winning pace is larger.")
def chance_of_losing(Phi, y, phi_new, pace):
    return 1 - solution.win_probability(Phi, y, phi_new, pace)


@mistake("win_probability", "You divide by the variance where the standard deviation belongs.")
def variance_as_deviation(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, lambda r: np.mean(r**2))


@mistake("win_probability", "Your variance is the unbiased one. The maximum-likelihood one divides by n.")
def unbiased_variance(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, lambda r: np.sqrt(r @ r / (len(y) - len(phi_new))))


@mistake("win_probability", "Your Gaussian is too narrow by a factor of √2. What does `erf` take as input?")
def no_root_two(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, lambda r: np.sqrt(np.mean(r**2) / 2))


@mistake("win_probability", "`std` and `var` subtract the residuals' mean, which need not be 0. Keep it in.")
def centred_residuals(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, np.std)


@mistake("win_probability", "You use the spread of the paces themselves. The noise is what the fit leaves over.")
def spread_of_the_paces(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, lambda r: y.std())


@mistake("win_probability")
def floor_on_the_variance(Phi, y, phi_new, pace):
    return _compute_probability(Phi, y, phi_new, pace, lambda r: np.sqrt(np.mean(r**2) + 1e-12))


@mistake("win_probability")
def rounded_chance(Phi, y, phi_new, pace):
    return round(solution.win_probability(Phi, y, phi_new, pace), 8)


@mistake("win_probability")
def never_certain(Phi, y, phi_new, pace):
    return np.clip(solution.win_probability(Phi, y, phi_new, pace), 1e-6, 1 - 1e-6)


@mistake("loo_risk")
def refits_by_truncated_svd(Phi, y):
    return np.mean([small_singular_values_cut(Phi, y, np.arange(len(y)) != i, [i]) for i in range(len(y))])


@mistake("kfold_risk")
def folds_by_truncated_svd(Phi, y, fold_of):
    return np.mean([small_singular_values_cut(Phi, y, fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)])


@mistake("win_probability")
def probability_by_truncated_svd(Phi, y, phi_new, pace):
    w = np.linalg.lstsq(Phi, y, rcond=1e-6)[0]
    return math.erfc((pace - phi_new @ w) / math.sqrt(2 * solution.empirical_risk(w, Phi, y))) / 2
