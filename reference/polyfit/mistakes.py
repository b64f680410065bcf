"""Known mistakes. Each must lose points, and a student whose function behaves like one gets its hint."""

import numpy as np
import solution

from autograder.checks import mistake

FLAT_AT_DEGREE_ZERO = "At degree 0 your design matrix is a flat vector, as in the lecture. It needs shape (n, 1)."


def _sample_sine(n):
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * np.pi * x)


@mistake("make_data", "Your x stops one step short of 1. Both ends belong to the grid.")
def grid_stops_short(n, noise, rng):
    x = np.arange(n) / n
    return x, np.sin(2 * np.pi * x) + rng.normal(0, noise, n)


@mistake(
    "make_data",
    "Your curve is sin(x), which barely bends between 0 and 1. It should go through one full period.",
)
def no_two_pi(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, np.sin(x) + rng.normal(0, noise, n)


@mistake("make_data", "You treat `noise` as the variance. It is the standard deviation.")
def noise_as_variance(n, noise, rng):
    x, curve = _sample_sine(n)
    return x, curve + rng.normal(0, np.sqrt(noise), n)


@mistake("make_data", "Your noise has standard deviation `noise` squared. NumPy's `scale` is not a variance.")
def noise_squared(n, noise, rng):
    x, curve = _sample_sine(n)
    return x, curve + rng.normal(0, noise**2, n)


@mistake("make_data", "Your noise is never negative. `rng.random` is uniform on [0, 1), not Gaussian.")
def uniform_noise(n, noise, rng):
    x, curve = _sample_sine(n)
    return x, curve + noise * rng.random(n)


@mistake("make_data")
def one_draw_for_all_points(n, noise, rng):
    x, curve = _sample_sine(n)
    return x, curve + rng.normal(0, noise)


@mistake("make_data")
def neighbours_correlated(n, noise, rng):
    x, curve = _sample_sine(n)
    draws = rng.normal(0, noise, n + 1)
    return x, curve + np.sqrt(0.99) * draws[1:] + 0.1 * draws[:-1]


@mistake("make_data")
def own_seed(n, noise, rng):
    return solution.make_data(n, noise, np.random.default_rng(0))


@mistake("make_data")
def global_generator(n, noise, rng):
    x, curve = _sample_sine(n)
    return x, curve + np.random.normal(0, noise, n)


@mistake("design_matrix", "Your columns run from the highest power down. The column of ones comes first.")
def columns_reversed(x, degree):
    return np.vander(x, degree + 1)


@mistake("design_matrix", "The column of ones is missing: x to the power 0 is a column too.")
def no_constant_column(x, degree):
    return solution.design_matrix(x, degree)[:, 1:]


@mistake("design_matrix", "Your last column is missing. How many powers are there from 0 up to `degree`?")
def one_column_short(x, degree):
    return solution.design_matrix(x, degree)[:, :-1]


@mistake("design_matrix", "Your matrix is transposed. Each point gets a row.")
def transposed(x, degree):
    return solution.design_matrix(x, degree).T


@mistake("design_matrix", FLAT_AT_DEGREE_ZERO)
def flat_at_degree_zero(x, degree):
    return solution.design_matrix(x, degree) if degree else np.ones(len(x))


@mistake("design_matrix", "Your entries are cut to whole numbers. What is the dtype of the array that you fill?")
def integer_matrix(x, degree):
    return np.trunc(solution.design_matrix(x, degree))


@mistake("design_matrix")
def single_precision_matrix(x, degree):
    return solution.design_matrix(x, degree).astype(np.float32)


@mistake("fit_poly", "Your weights are highest power first. The constant comes first.")
def highest_power_first(x, y, degree):
    return solution.fit_poly(x, y, degree)[::-1]


@mistake("fit_poly", "Your weights are a column, not a flat vector. Did you reshape y on the way?")
def column_of_weights(x, y, degree):
    return solution.fit_poly(x, y, degree)[:, None]


@mistake("fit_poly", "You fit one degree too few. A polynomial of degree d has d + 1 weights.")
def degree_too_low(x, y, degree):
    return np.linalg.lstsq(np.vander(x, degree, increasing=True), y)[0]


@mistake("fit_poly", FLAT_AT_DEGREE_ZERO)
def fails_at_degree_zero(x, y, degree):
    design = flat_at_degree_zero(x, degree)
    return np.linalg.inv(design.T @ design) @ design.T @ y


@mistake("fit_poly", "`lstsq` returns four things, and the weights are only one of them.")
def all_of_lstsq(x, y, degree):
    return np.linalg.lstsq(solution.design_matrix(x, degree), y)


@mistake("fit_poly", "You solve as if the curve could pass through every point. With spare points it cannot.")
def square_systems_only(x, y, degree):
    return np.linalg.solve(solution.design_matrix(x, degree), y)


@mistake("fit_poly")
def stabilised(x, y, degree):
    design = solution.design_matrix(x, degree)
    return np.linalg.solve(design.T @ design + 1e-10 * np.eye(degree + 1), design.T @ y)


@mistake("fit_poly")
def rounded_weights(x, y, degree):
    return solution.fit_poly(x, y, degree).round(10)


@mistake("fit_poly")
def shortcut(x, y, degree):
    return np.polyfit(x, y, degree)[::-1]


@mistake("predict", "You read the weights highest power first, as `np.polyval` does. Here w[0] is the constant.")
def weights_read_backwards(w, x):
    return np.polyval(w, x)


@mistake("predict", "Your predictions leave out the constant w[0].")
def constant_left_out(w, x):
    return solution.predict(w, x) - w[0]


@mistake("predict", "Your powers start at 1. The first weight multiplies x to the power 0.")
def powers_from_one(w, x):
    return solution.predict(w, x) * x


@mistake("predict", "You use only the first two weights, which is right for a line and nothing else.")
def line_only(w, x):
    return solution.predict(w[:2], x)


@mistake("predict", "Your predictions are a column, not a flat vector.")
def column_of_predictions(w, x):
    return solution.predict(w, x)[:, None]


@mistake("predict", "With a single weight you return one number. A constant still has a value at each x.")
def constant_is_a_scalar(w, x):
    return w[0] if len(w) == 1 else solution.predict(w, x)


@mistake("rmse", "This is the mean squared error. One letter of RMSE is still to do.")
def no_root(y, y_pred):
    return np.mean((y - y_pred) ** 2)


@mistake("rmse", "This is the norm of the errors, which grows with the number of points. Where is the mean?")
def no_mean(y, y_pred):
    return np.linalg.norm(y - y_pred)


@mistake("rmse", "This is the mean absolute error. Take the root after the mean, not before it.")
def root_before_mean(y, y_pred):
    return np.mean(np.abs(y - y_pred))


@mistake("rmse", "You divide by n after the root. The mean belongs under it.")
def mean_outside_root(y, y_pred):
    return np.linalg.norm(y - y_pred) / len(y)


@mistake("rmse", "This is the standard deviation of the errors, which ignores a miss that all points share.")
def standard_deviation(y, y_pred):
    return np.std(y - y_pred)


@mistake("rmse", "A column minus a flat vector broadcasts to an n by n table, so you compare every pair of points.")
def column_minus_vector(y, y_pred):
    return np.sqrt(np.mean((y[:, None] - y_pred) ** 2))


@mistake("rmse")
def subtracts_in_place(y, y_pred):
    y -= y_pred
    return np.sqrt(np.mean(y**2))


@mistake(
    "error_curves",
    "You fit again on the test points. The test error is that of the model from the training points.",
)
def refits_on_test(x_train, y_train, x_test, y_test, degrees):
    return [solution.error_curves(x, y, x, y, degrees)[0] for x, y in ((x_train, y_train), (x_test, y_test))]


@mistake("error_curves", "Your fit sees the test points too. They must stay out of it.")
def fits_on_everything(x_train, y_train, x_test, y_test, degrees):
    x, y = np.concatenate([x_train, x_test]), np.concatenate([y_train, y_test])
    return [solution.error_curves(x, y, *scored, degrees)[1] for scored in ((x_train, y_train), (x_test, y_test))]


@mistake("error_curves", "Your two curves are swapped. The training error comes first.")
def curves_swapped(*arguments):
    return solution.error_curves(*arguments)[::-1]


@mistake("error_curves", "Your entries are in order of degree. Keep the order of `degrees` as it is given.")
def degrees_sorted(x_train, y_train, x_test, y_test, degrees):
    return solution.error_curves(x_train, y_train, x_test, y_test, sorted(degrees))


@mistake("error_curves", "You fit degrees 0, 1, 2, ...: the positions in `degrees`, not its values.")
def positions_as_degrees(x_train, y_train, x_test, y_test, degrees):
    return solution.error_curves(x_train, y_train, x_test, y_test, range(len(degrees)))


@mistake("error_curves", "These are mean squared errors. The curves are of RMSE.")
def squared_curves(*arguments):
    return np.square(solution.error_curves(*arguments))


@mistake("error_curves", "You return one pair for each degree. Return two curves, each with one entry a degree.")
def pairs_per_degree(*arguments):
    return np.transpose(solution.error_curves(*arguments))


def _solve_ridge(x, y, degree, diagonal):
    design = solution.design_matrix(x, degree)
    return np.linalg.solve(design.T @ design + np.diag(diagonal), design.T @ y)


@mistake("fit_ridge", "You penalise the constant w[0] too, which pulls the whole curve towards zero.")
def constant_penalised(x, y, degree, penalty):
    return _solve_ridge(x, y, degree, [penalty] * (degree + 1))


@mistake("fit_ridge", "Your penalty acts as if it were squared. Extra rows in a least-squares problem get squared.")
def penalty_squared(x, y, degree, penalty):
    return solution.fit_ridge(x, y, degree, penalty**2)


@mistake("fit_ridge", "Your penalty is n times too strong. The squared errors are summed here, not averaged.")
def errors_averaged(x, y, degree, penalty):
    return solution.fit_ridge(x, y, degree, penalty * len(x))


@mistake("fit_ridge", "Your penalty is half as strong as it should be. Neither term has a factor of one half.")
def penalty_halved(x, y, degree, penalty):
    return solution.fit_ridge(x, y, degree, penalty / 2)


@mistake("fit_ridge", "The weight that you leave unpenalised is the last. The constant is the first.")
def wrong_weight_spared(x, y, degree, penalty):
    return _solve_ridge(x, y, degree, [penalty] * degree + [0])


@mistake("fit_ridge", "The penalty has no effect on your weights.")
def penalty_ignored(x, y, degree, penalty):
    return solution.fit_poly(x, y, degree)


@mistake(
    "fit_ridge",
    "Your constant is the mean of y. That is its best value only when the other columns have mean 0.",
)
def constant_is_the_mean(x, y, degree, penalty):
    return np.array([y.mean(), *solution.fit_ridge(x, y, degree, penalty)[1:]])


@mistake("fit_poly")
def truncated_svd(x, y, degree):
    return np.linalg.lstsq(solution.design_matrix(x, degree), y, rcond=1e-6)[0]


@mistake("error_curves")
def curves_by_truncated_svd(x_train, y_train, x_test, y_test, degrees):
    fits = [truncated_svd(x_train, y_train, degree) for degree in degrees]
    return [[solution.rmse(y, solution.predict(w, x)) for w in fits] for x, y in ((x_train, y_train), (x_test, y_test))]


@mistake("fit_ridge")
def ridge_by_truncated_svd(x, y, degree, penalty):
    rows = np.vstack([solution.design_matrix(x, degree), np.sqrt(penalty) * np.eye(degree + 1)[1:]])
    return np.linalg.lstsq(rows, np.concatenate([y, np.zeros(degree)]), rcond=1e-6)[0]


@mistake("make_data")
def global_generator_seeded_from_rng(n, noise, rng):
    np.random.seed(rng.integers(2**32))
    return global_generator(n, noise, rng)
