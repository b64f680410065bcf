"""The reference solutions reproduce the lectures' figures, and agree with scikit-learn and NumPy."""

import doctest
import importlib.util
import inspect
from pathlib import Path

import numpy as np
import pytest
from numpy.polynomial import polynomial
from numpy.random import default_rng
from numpy.testing import assert_allclose
from scipy.stats import norm, sem
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

ROOT = Path(__file__).parents[1]
YEARS, PACES = np.loadtxt(ROOT / "assignments/olympics/data/olympic_marathon_men.csv", delimiter=",").T


def load_solution(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / "reference" / name / "solution.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


SOLUTIONS = [load_solution(name) for name in ["polyfit", "validation", "looks", "olympics"]]
polyfit, validation, looks, olympics = SOLUTIONS
COURSE_FUNCTIONS = {
    name: function
    for solution in SOLUTIONS
    for name, function in inspect.getmembers(solution, inspect.isfunction)
    if not name.startswith("_")
}


def make_marathon_basis(degree, years=YEARS):
    return olympics.polynomial_basis(years, degree, 1956, 120)


def make_noisy_points(n, seed=0):
    rng = default_rng(seed)
    x = rng.uniform(-1, 2, n)
    return x, np.sin(2 * x) + rng.normal(scale=0.2, size=n)


def make_polynomial_model(degree):
    return make_pipeline(PolynomialFeatures(degree), LinearRegression(fit_intercept=False))


def compute_sklearn_errors(model, features, y, cv):
    return -model_selection.cross_val_score(model, features, y, cv=cv, scoring="neg_mean_squared_error")


def sort_splits(splits):
    return [(sorted(train), sorted(val)) for train, val in splits]


# The docstrings


def test_the_cactual_splitse_has_28_functions():
    assert len(COURSE_FUNCTIONS) == 28


@pytest.mark.parametrize("name", COURSE_FUNCTIONS)
def test_the_worked_example_is_right(name):
    function = COURSE_FUNCTIONS[name]
    example = doctest.DocTestParser().get_doctest(function.__doc__, {"np": np, name: function}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted > 0
    assert failed == 0


# The lectures' figures


def test_the_true_curves_error_on_ten_points():
    x, y = polyfit.make_data(10, 0.2, default_rng(2))
    assert 10 * polyfit.rmse(y, np.sin(2 * np.pi * x)) ** 2 == pytest.approx(0.4832, abs=5e-5)


def test_error_norms_on_ten_points():
    training, test = (polyfit.make_data(10, 0.2, default_rng(seed)) for seed in [2, 8])
    norms = np.sqrt(10) * np.array(polyfit.error_curves(*training, *test, list(range(10))))
    expected = [
        [1.9146, 1.4546, 1.4502, 0.6411, 0.6257, 0.5855, 0.5183, 0.5180, 0.2048, 0],
        [1.8995, 1.8162, 1.8322, 0.8897, 0.9228, 0.8786, 0.9440, 0.9434, 1.0657, 1.1487],
    ]
    assert_allclose(norms, expected, atol=5e-5)
    assert np.argmin(norms[1]) == 5  # the lecture's prose says 3


def test_degree_3_wins_on_the_lectures_random_halves():
    x, y = polyfit.make_data(20, 0.2, default_rng(2))
    halves = model_selection.ShuffleSplit(5, test_size=0.5, random_state=np.random.RandomState(7))
    norms = {
        degree: np.sqrt(10 * validation.cross_val_errors(x, y, degree, list(halves.split(x)))).mean()
        for degree in range(1, 10)
    }
    assert min(norms, key=norms.get) == 3
    assert_allclose([norms[3], norms[4]], [0.89, 1.38], atol=0.005)


def test_median_scores_after_looks():
    # The solution makes the same draws as the lecture. With others, the one-look medians can stray further.
    counts = [1, 2, 3, 5, 10, 20, 50]
    medians = np.median(looks.simulate_looks(counts, 1000, 0.2, 2000, default_rng(3)), axis=1)
    expected = [
        [0.408, 0.284, 0.258, 0.234, 0.215, 0.197, 0.184],
        [0.319, 0.258, 0.246, 0.242, 0.238, 0.236, 0.235],
    ]
    spread_between_seeds = [0.017 if count <= 3 else 0.007 for count in counts]
    assert np.all(np.abs(medians - expected) <= spread_between_seeds)


def test_the_marathon_data_are_complete():
    assert (len(YEARS), YEARS[0], YEARS[-1]) == (30, 1896, 2024)


def test_marathon_risks():
    split = olympics.extrapolation_split(YEARS, 1980)
    bases = [make_marathon_basis(degree) for degree in range(6)]
    holdout = [float(f"{olympics.holdout_risk(Phi, PACES, *split):.4g}") for Phi in bases]
    leave_one_out = [float(f"{olympics.loo_risk(Phi, PACES):.4g}") for Phi in bases]
    assert holdout == [0.3692, 0.3514, 0.09768, 0.7661, 10.46, 552.4]
    assert leave_one_out == [0.2967, 0.09082, 0.05278, 0.05281, 0.05942, 0.07420]


def test_five_folds_pick_degree_2_on_116_of_200_seeds():
    bases = [make_marathon_basis(degree) for degree in range(6)]
    fold_assignments = [default_rng(seed).permutation(30) % 5 for seed in range(200)]
    risks = [[olympics.kfold_risk(Phi, PACES, fold_of) for Phi in bases] for fold_of in fold_assignments]
    assert np.sum(np.argmin(risks, axis=1) == 2) == 116


@pytest.mark.parametrize(("kilometres", "pace", "probability"), [(42, 3.95, 0.0066), (42.195, 3.93, 0.0085)])
def test_turings_probability_in_1946(kilometres, pace, probability):
    exact_pace = 166 / kilometres
    phi_new = make_marathon_basis(2, np.array([1946.0]))[0]
    actual = olympics.win_probability(make_marathon_basis(2), PACES, phi_new, exact_pace)
    curve = polynomial.Polynomial.fit(YEARS, PACES, 2)
    winner = norm(curve(1946), root_mean_squared_error(PACES, curve(YEARS)))
    assert actual == pytest.approx(winner.sf(exact_pace))
    assert (round(exact_pace, 2), round(actual, 4)) == (pace, probability)


# Other libraries


@pytest.mark.parametrize("degree", range(6))
def test_fits_agree_with_numpy_polynomial(degree):
    x, y = make_noisy_points(15)
    w = polyfit.fit_poly(x, y, degree)
    assert_allclose(polyfit.design_matrix(x, degree), polynomial.polyvander(x, degree))
    assert_allclose(make_marathon_basis(degree), polynomial.polyvander((YEARS - 1956) / 120, degree))
    assert_allclose(w, polynomial.polyfit(x, y, degree))
    assert_allclose(polyfit.predict(w, x + 1), polynomial.polyval(x + 1, w))


@pytest.mark.parametrize(("n", "degree", "penalty"), [(15, 1, 0), (15, 3, 0.01), (15, 5, 30), (4, 6, 0.5)])
def test_ridge_agrees_with_sklearn(n, degree, penalty):
    x, y = make_noisy_points(n)
    ridge = Ridge(alpha=penalty).fit(polynomial.polyvander(x, degree)[:, 1:], y)
    assert_allclose(polyfit.fit_ridge(x, y, degree, penalty), [ridge.intercept_, *ridge.coef_])


@pytest.mark.parametrize(("n", "k"), [(2, 2), (7, 3), (20, 6), (30, 5), (9, 9)])
def test_folds_are_sklearns_folds_of_a_shuffled_order(n, k):
    splits = validation.kfold_splits(n, k, default_rng(n))
    order = np.concatenate([val for _, val in splits])
    expected = [(order[train], order[val]) for train, val in model_selection.KFold(k).split(range(n))]
    assert sorted(order) == list(range(n))
    assert sort_splits(splits) == sort_splits(expected)


@pytest.mark.parametrize("n", [2, 7])
def test_leave_one_out_splits_are_sklearns(n):
    assert sort_splits(validation.loo_splits(n)) == sort_splits(model_selection.LeaveOneOut().split(range(n)))


def test_random_splits_reach_the_same_partitions_as_sklearns():
    actual_splits = sort_splits(validation.random_splits(5, 2, 200, default_rng(0)))
    sklearn_splits = sort_splits(model_selection.ShuffleSplit(200, test_size=2, random_state=0).split(range(5)))
    assert all(split in sklearn_splits for split in actual_splits)
    assert all(split in actual_splits for split in sklearn_splits)


def test_grid_search_agrees_with_cross_val_score():
    x, y = make_noisy_points(23)
    degrees, splits = [4, 0, 3, 1], validation.kfold_splits(23, 5, default_rng(0))
    errors = np.array([compute_sklearn_errors(make_polynomial_model(d), x[:, None], y, splits) for d in degrees])
    best, means, std_errors = validation.grid_search(x, y, degrees, splits)
    assert_allclose([validation.cross_val_errors(x, y, d, splits) for d in degrees], errors)
    assert_allclose([means, std_errors], [errors.mean(axis=1), sem(errors, axis=1)])
    assert best == degrees[errors.mean(axis=1).argmin()]


def test_the_whole_procedure_agrees_with_grid_search_cv():
    x, y = make_noisy_points(20)
    rest, test = validation.holdout_split(20, 6, default_rng(0))
    degrees = [5, 1, 3, 2]
    search = model_selection.GridSearchCV(
        make_polynomial_model(1),
        {"polynomialfeatures__degree": degrees},
        scoring="neg_mean_squared_error",
        cv=model_selection.LeaveOneOut(),  # as many folds as points, so the draws do not matter
    ).fit(x[rest, None], y[rest])
    degree, w, test_mse = validation.select_and_evaluate(x, y, test, degrees, len(rest), default_rng(1))
    assert degree == search.best_params_["polynomialfeatures__degree"]
    assert_allclose(w, search.best_estimator_[-1].coef_)
    assert_allclose(test_mse, mean_squared_error(y[test], search.predict(x[test, None])))


def test_variants_on_all_the_points_are_numpys_fits():
    train, test, fresh = (make_noisy_points(12, seed) for seed in range(3))
    scores = np.transpose(looks.score_variants(train, test, fresh, 60, 3, 12, default_rng(0)))
    curves = [polynomial.Polynomial.fit(*train, degree) for degree in [1, 2, 3]]
    expected = [[root_mean_squared_error(y, curve(x)) for x, y in [test, fresh]] for curve in curves]
    assert_allclose(np.unique(scores.round(8), axis=0), sorted(expected), atol=1e-8)


@pytest.mark.parametrize("degree", [0, 2, 5])
def test_marathon_risks_agree_with_cross_val_score(degree):
    Phi, model = make_marathon_basis(degree), LinearRegression(fit_intercept=False)
    fold_of = default_rng(0).permutation(30) % 7  # folds of unequal size
    split = olympics.interpolation_split(YEARS, 3)
    for risk, cv in [
        (olympics.holdout_risk(Phi, PACES, *split), [split]),
        (olympics.loo_risk(Phi, PACES), model_selection.LeaveOneOut()),
        (olympics.kfold_risk(Phi, PACES, fold_of), model_selection.PredefinedSplit(fold_of)),
    ]:
        assert risk == pytest.approx(compute_sklearn_errors(model, Phi, PACES, cv).mean())
