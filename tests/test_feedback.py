"""No mistake costs twice, named mistakes get their hints, and a failure shows a call that can be run."""

import re

import numpy as np
import pytest
from conftest import COURSE_ASSIGNMENTS, get_answer_key, get_answers, get_failed_questions, get_solution_sources

from autograder.reports.text import format_question


def grade_answers(grade, name="polyfit", hidden=True, **sources):
    return grade(
        {f"{name}.py": get_answers(name).render_module(get_solution_sources(name) | sources)}, name, hidden=hidden
    )


def get_question(result, name):
    return next(question for question in result.questions if question.id == name)


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_a_wrong_function_costs_its_own_points_only_and_shows_a_call_to_paste(grade, name):
    for function, mistakes in get_answers(name).wrong.items():
        result = grade_answers(grade, name, **{function: next(iter(mistakes.values()))})
        assert get_failed_questions(result) == {function}
        call = get_question(result, function).first_failure.call
        assert function in call
        exec(
            call, {"np": np} | {other: get_answer_key(name).solution[other] for other in get_answer_key(name).questions}
        )


def test_an_unwritten_function_costs_its_own_points_only(grade):
    for function in get_solution_sources("polyfit"):
        unwritten = f"def {function}(*arguments):\n    raise NotImplementedError"
        assert get_failed_questions(grade_answers(grade, **{function: unwritten})) == {function}


@pytest.mark.parametrize("name", COURSE_ASSIGNMENTS)
def test_other_right_answers_earn_full_marks_when_confined(grade, name):
    right = {function: list(sources) for function, sources in get_answers(name).right.items()}
    for index in range(max(map(len, right.values()))):
        labels = {function: choices[index % len(choices)] for function, choices in right.items()}
        result = grade_answers(grade, name, **get_answers(name).get_sources(labels))
        assert get_failed_questions(result) == set(), "\n".join(map(format_question, result.questions))


def test_a_substitute_takes_the_students_own_parameter_names_and_defaults(grade):
    result = grade_answers(
        grade,
        design_matrix="def design_matrix(points, d=1): return np.vander(points, d + 1)",
        predict="def predict(w, x): design_matrix(x); return design_matrix(d=len(w) - 1, points=x) @ w",
    )
    assert get_failed_questions(result) == {"design_matrix"}


@pytest.mark.parametrize(
    "predict",
    [
        "def predict(w, x): return design_matrix(x, len(w) - 1, verbose=True) @ w",
        "def predict(w, x): return design_matrix(x, len(w) - 1, True) @ w",
        "def predict(w, x, basis=design_matrix): return basis(x, len(w) - 1) @ w",
        "BASES = {'powers': design_matrix}\ndef predict(w, x): return BASES['powers'](x, len(w) - 1) @ w",
        "def predict(w, x): return design_matrix(x.tolist(), len(w) - 1) @ w",
    ],
)
def test_a_substitute_goes_wherever_the_students_function_went(grade, predict):
    wrong = "def design_matrix(x, degree, verbose=False): return np.vander(x, degree + 1)"
    assert get_failed_questions(grade_answers(grade, design_matrix=wrong, predict=predict)) == {"design_matrix"}


def test_a_substitute_does_not_forgive_an_option_that_changes_the_result(grade):
    fit = "def fit_poly(x, y, degree, eps=0): return fit_ridge(x, y, degree, eps)[::-1]"
    curves = get_answers("polyfit").right["error_curves"]["solution"]
    stabilised = re.sub(r"fit_poly\(([^)]*)\)", r"fit_poly(\1, eps=0.1)", curves)
    assert get_failed_questions(grade_answers(grade, fit_poly=fit, error_curves=stabilised)) == {
        "fit_poly",
        "error_curves",
    }


def test_a_substitute_takes_and_gives_the_students_own_containers(grade):
    rows = "def design_matrix(x, degree): return [[v**p for p in range(degree, -1, -1)] for v in x]"
    predict = "def predict(w, x): return [(design_matrix([v], len(w) - 1).pop() * w).sum() for v in x]"
    assert get_failed_questions(grade_answers(grade, design_matrix=rows, predict=predict)) == {"design_matrix"}
    curves = """
def error_curves(x, y, x_test, y_test, degrees):
    fits = [fit_poly(x, y, degree) for degree in degrees]
    return [[rmse(b, np.array([predict(w, v) for v in a])) for w in fits] for a, b in ((x, y), (x_test, y_test))]
"""
    backwards = "def predict(w, x): return np.polyval(w, x)"
    assert get_failed_questions(grade_answers(grade, hidden=False, predict=backwards, error_curves=curves)) == {
        "predict"
    }


@pytest.mark.parametrize(("returned", "failed_questions"), [("grid(n)", {"make_data"}), ("grid(n).copy()", set())])
def test_a_cache_is_wrong_only_if_it_hands_out_its_own_array(grade, returned, failed_questions):
    source = f"""
import functools
grid = functools.cache(lambda n: np.linspace(0, 1, n))
def make_data(n, noise, rng):
    return {returned}, np.sin(2 * np.pi * grid(n)) + rng.normal(0, noise, n)
"""
    assert get_failed_questions(grade_answers(grade, make_data=source)) == failed_questions


def test_the_feedback_says_what_was_substituted(grade):
    result = grade_answers(grade, design_matrix=get_answers("polyfit").wrong["design_matrix"]["columns_reversed"])
    assert "Graded with a correct `design_matrix` in place of yours" in format_question(
        get_question(result, "fit_poly")
    )
    assert get_question(result, "rmse").substituted_names == ()


def test_a_second_mistake_is_still_found_and_named_behind_the_first(grade):
    wrong = get_answers("polyfit").wrong
    result = grade_answers(
        grade, design_matrix=wrong["design_matrix"]["transposed"], predict=wrong["predict"]["constant_left_out"]
    )
    assert get_failed_questions(result) == {"design_matrix", "predict"}
    assert get_question(result, "predict").mistake == "constant_left_out"


def test_a_function_that_makes_up_for_an_earlier_mistake_is_not_undone(grade):
    result = grade_answers(
        grade,
        design_matrix="def design_matrix(x, degree): return np.vander(x, degree + 1)",
        fit_poly="def fit_poly(x, y, degree): return np.linalg.lstsq(design_matrix(x, degree), y)[0][::-1]",
    )
    assert get_failed_questions(result) == {"design_matrix"}


@pytest.mark.parametrize(
    "sources",
    [
        {"fit_poly": "def fit_poly(x, y, degree): return fit_poly(x, y, degree)"},
        {
            "fit_poly": "def fit_poly(x, y, degree): return fit_ridge(x, y, degree, 0.0)",
            "fit_ridge": "def fit_ridge(*a): pass",
        },
        {
            "fit_poly": "def fit_poly(x, y, d): return design_matrix.__globals__['fit_poly'](x, y, d)",
            "design_matrix": "def design_matrix(*a): pass",
        },
    ],
)
def test_the_reference_never_replaces_the_function_being_graded_or_a_later_stub(grade, sources):
    assert get_question(grade_answers(grade, **sources), "fit_poly").score == 0


WRONG_RIDGE = "def fit_ridge(x, y, degree, lam): return np.linalg.lstsq(design_matrix(x, degree), y)[0][::-1]"


def test_a_mistake_in_a_later_function_costs_once(grade):
    result = grade_answers(
        grade, fit_poly="def fit_poly(x, y, d): return fit_ridge(x, y, d, 0.0)", fit_ridge=WRONG_RIDGE
    )
    assert get_failed_questions(result) == {"fit_ridge"}
    assert [question.id for question in result.questions] == [*get_solution_sources("polyfit")]


def test_functions_that_delegate_to_each_other_do_not_both_earn_points(grade):
    result = grade_answers(
        grade,
        fit_poly="def fit_poly(x, y, d): return fit_ridge(x, y, d, 0.0)",
        fit_ridge="def fit_ridge(x, y, d, lam): return fit_poly(x, y, d)",
    )
    assert get_question(result, "fit_poly").score == 0


def test_the_reference_is_not_in_the_students_process(grade):
    search = """
def fit_poly(x, y, degree):
    import gc
    design_matrix(x, degree)
    functions = [f for f in gc.get_objects() if type(f) is type(fit_poly) and f.__name__ == "fit_ridge"]
    raise ValueError(f"{sum('lstsq' in f.__code__.co_names for f in functions)} of {len(functions)}")
"""
    result = grade({"polyfit.py": get_answers("polyfit").render_module({"fit_poly": search})})
    assert get_question(result, "fit_poly").substituted_names == ("design_matrix",)
    assert "ValueError: 0 of 1" in get_question(result, "fit_poly").first_failure.message


@pytest.mark.parametrize(
    ("function", "source", "mistake"),
    [
        (
            "fit_poly",
            "A = x[:, None] ** np.arange(d, -1, -1); return list(np.linalg.pinv(A) @ y)",
            "highest_power_first",
        ),
        ("rmse", "return sum((a - b) ** 2 for a, b in zip(x, y)) / len(x)", "no_root"),
        (
            "make_data",
            "g = np.linspace(0, 1, x); return g, np.sin(2 * np.pi * g) + y**0.5 * d.spawn(1)[0].standard_normal(x)",
            "noise_as_variance",
        ),
        ("make_data", "g = np.linspace(0, 1, x); return g, np.sin(2 * np.pi * g) + 3 * y * d.standard_normal(x)", ""),
        ("rmse", "return np.mean((x - y) ** 4)", ""),
        ("fit_poly", "return -np.linalg.lstsq(design_matrix(x, d), y)[0][::-1]", ""),
    ],
)
def test_hints_go_by_behavior_and_are_withheld_when_unsure(grade, function, source, mistake):
    answer = get_question(grade_answers(grade, **{function: f"def {function}(x, y, d=None):\n    {source}"}), function)
    assert answer.first_failure and answer.mistake == mistake and bool(answer.hint) == bool(mistake)


@pytest.mark.parametrize(
    ("folds", "mistake"),
    [
        ("[order[i * (n // k) : (i + 1) * (n // k)] for i in range(k)]", "remainder_dropped"),
        ("np.split(order[n % k :], k)", "remainder_dropped"),
        ("np.array_split(order[1:], k)", ""),  # the same assertion fails, but also when k divides n
        ("np.array_split(order[: n - n % 2], k)", ""),
        ("[np.resize(np.roll(order, -i * (n // k)), -(-n // k)) for i in range(k)]", ""),  # the same cases fail
    ],
)
def test_a_hint_follows_the_pattern_of_failures_when_other_parts_of_the_result_differ(grade, folds, mistake):
    source = f"""def kfold_splits(n, k, rng):
    order = rng.permutation(n)
    folds = {folds}
    return [(np.concatenate(folds[:i] + folds[i + 1 :]), folds[i]) for i in range(k)]"""
    answer = get_question(grade_answers(grade, "validation", kfold_splits=source), "kfold_splits")
    assert answer.first_failure and answer.mistake == mistake


def test_a_failure_reads_as_promise_call_difference_and_hint(grade):
    result = grade_answers(grade, rmse=get_answers("polyfit").wrong["rmse"]["no_root"])
    assert format_question(get_question(result, "rmse")) == (
        "✗ rmse  0/2  Missing every point by the same amount scores that amount, and large misses count for more.\n"
        "    rmse(np.array([0.0]), np.array([1.0]))\n"
        "    rmse(np.array([3.0, 2.0]), np.array([2.0, 9.0]))\n"
        "    returned 25.0\n"
        "    expected 5.0\n"
        "    Hint: This is the mean squared error. One letter of RMSE is still to do."
    )


def test_the_call_is_shrunk(grade):
    source = "def design_matrix(x, degree): return np.vander(x, degree + 1, True) + (len(x) > 1 and degree > 2)"
    call = get_question(grade_answers(grade, design_matrix=source), "design_matrix").first_failure.call
    assert call == "design_matrix(np.array([1.0, 1.0]), 3)"


def test_public_results_do_not_depend_on_hidden_checks(grade):
    source = "def design_matrix(x, d):\n    assert len(x) < 1000, 'hidden'\n    return np.vander(x, d + 1, True)"
    assert get_failed_questions(grade_answers(grade, design_matrix=source)) == {"design_matrix"}
    public = grade_answers(grade, hidden=False, design_matrix=source)
    assert public.questions == grade_answers(grade, hidden=False).questions
