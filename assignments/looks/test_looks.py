"""The public checks. Hidden ones, on other inputs, run when you hand in."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from looks_variants import Fits, as_scores, as_tables, assert_uniform, identify_fits
from numpy.random import default_rng

from autograder.checks import as_array, as_items, assert_close, brief, question, repeat
from autograder.checks.chance import assert_frequencies, assert_no_global_generator

reduced_examples = settings(max_examples=15)
seeds = st.integers(0, 999)
# These fits have condition numbers below 100, so even inverting the normal equations is this accurate.
FIT_TOLERANCE = 1e-7


@question("score_variants", points=1)
def test_points_on_a_line(student):
    """If the training points lie on a line, every variant finds it and gets the same two RMSEs."""
    x = np.array([0.0, 1.0, 2.0, -1.0, -2.0])
    test = np.array([3.0, 0.0]), np.array([8.0, -6.0])  # 1 + 2 x misses these by 1 and 7
    fresh = np.array([1.0, 2.0, 3.0]), np.array([5.0, 7.0, -3.0])  # and these by 2, 2 and 10
    scores = as_scores(student.score_variants((x, 1 + 2 * x), test, fresh, 6, 2, 4, default_rng(0)), 6)
    assert_close(scores[:, 0], np.full(6, 5), "test_rmse", atol=FIT_TOLERANCE)
    assert_close(scores[:, 1], np.full(6, 6), "true_rmse", atol=FIT_TOLERANCE)


@question("score_variants", points=2)
def test_every_variant_turns_up(student, seed, monkeypatch):
    """Each variant is one fit, with a degree and a subset of its own drawn from rng."""
    train = np.array([0.0, 1.0, 2.0, 3.0]), np.array([42.0, 0.0, 84.0, 63.0])
    test, fresh = (np.array([4.0]), np.array([2.0])), (np.array([-1.0]), np.array([1.0]))
    # The scores of the four lines and the four parabolas, without point 0, 1, 2 and 3 in turn.
    scores = np.array([[110, 82, 61, 103, 65, 12, 166, 628], [46.5, 38, 9.5, 1, 484, 22, 132, 209]]).T
    fits = Fits(np.repeat([1, 2], 4), np.tile(~np.eye(4, dtype=bool), (2, 1)), scores, FIT_TOLERANCE * (1 + scores))
    first, second = (
        identify_fits(as_scores(run, 200), fits)
        for run in repeat(2, student.score_variants, train, test, fresh, 200, 2, 3, default_rng(seed))
    )
    assert_uniform(first, fits)
    assert (first != second).any(), "gives the same variants on both calls. Each call must draw anew from rng."
    assert_no_global_generator(
        monkeypatch, lambda rng: as_scores(student.score_variants(train, test, fresh, 20, 2, 3, rng), 20)
    )


@question("best_after_looks", points=1)
def test_looks_by_hand(student):
    """It keeps the lowest test score so far, the earliest on a tie, with that same variant's true score."""
    test_rmse, true_rmse = np.array([0.5, 0.3, 0.4, 0.3, 0.1]), np.array([0.6, 0.7, 0.2, 0.4, 0.8])
    reported, true = as_items(student.best_after_looks(test_rmse, true_rmse, [4, 1, 5, 3]), 2)
    assert_close(reported, [0.3, 0.5, 0.1, 0.3], "reported")
    assert_close(true, [0.7, 0.6, 0.8, 0.7], "true")


@question("best_after_looks", points=1)
@reduced_examples
@given(n=st.integers(2, 8), seed=seeds)
def test_more_looks_never_report_worse(student, n, seed):
    """The reported score starts at the first variant's, never rises, and ends at the lowest."""
    test_rmse, true_rmse = (1 + default_rng(seed).permutation(40)[: 2 * n].reshape(2, n)) / 10
    reported, _ = as_items(student.best_after_looks(test_rmse, true_rmse, list(range(1, n + 1))), 2)
    reported = as_array(reported, (n,), "reported")
    assert (np.diff(reported) <= 0).all(), f"returned a reported score that rises: {brief(reported)}"
    assert_close(reported[0], test_rmse[0], "the first reported score")
    assert_close(reported[-1], test_rmse.min(), "the last reported score")


@question("simulate_looks", points=1.5)
@reduced_examples
@given(looks=st.lists(st.integers(1, 6), min_size=1, max_size=4), n_trials=st.integers(1, 4), seed=seeds)
@example(looks=[1, 2, 3], n_trials=8, seed=0)
@example(looks=[5, 1, 5, 3], n_trials=6, seed=0)
@example(looks=[1], n_trials=1, seed=0)
def test_each_row_is_one_run(student, looks, n_trials, seed):
    """Each row follows one run of variants, so its reported score never rises with more looks."""
    reported, true = as_tables(student.simulate_looks(looks, n_trials, 0.2, 10, default_rng(seed)), n_trials, looks)
    assert (reported > 0).all() and (true > 0).all(), "returned a score of 0 or less, although there is noise."
    order = np.argsort(looks)
    for trial in range(n_trials):
        row = f"has reported = {brief(reported[trial])} and true = {brief(true[trial])} in trial {trial}."
        gains, changes = -np.diff(reported[trial, order]), np.abs(np.diff(true[trial, order]))
        assert (gains >= -1e-9).all() and (gains[np.diff(np.sort(looks)) == 0] <= 1e-9).all(), (
            f"{row}\nThe columns follow `looks`, and each is the best of the first so many of the same variants."
        )
        assert (changes[gains == 0] <= 1e-6).all(), f"{row}\nThe true score changes although the same variant is kept."


@question("simulate_looks", points=1.5)
def test_looking_flatters_the_score(student, seed, monkeypatch):
    """After many looks the reported score is usually below the true one, and each trial is new."""
    looks = [1, 15]
    runs = repeat(2, student.simulate_looks, looks, 100, 0.2, 50, default_rng(seed))
    reported, true = np.concatenate([as_tables(run, 100, looks) for run in runs], axis=1)
    assert len(np.unique(reported[:, 0])) > 190, "repeats trials. Each one, on each call, must draw anew from rng."
    # The chances were measured on a million trials.
    events = {
        "reports less than the true score after 1 look": (reported[:, 0] < true[:, 0], 0.339),
        "reports less than the true score after 15 looks": (reported[:, 1] < true[:, 1], 0.677),
        "reports less than the noise after 1 look": (reported[:, 0] < 0.2, 0.114),
        "reports less than the noise after 15 looks": (reported[:, 1] < 0.2, 0.476),
        "has a true score below the noise after 15 looks": (true[:, 1] < 0.2, 0.088),
        "keeps the first of 15 variants": (reported[:, 0] == reported[:, 1], 1 / 15),
    }
    for event, (occurred, probability) in events.items():
        assert_frequencies(occurred.sum(), 200, probability, lambda event=event: event)
    assert_no_global_generator(monkeypatch, lambda rng: as_tables(student.simulate_looks([9], 3, 0.2, 5, rng), 3, [9]))
