"""The public checks. Hidden ones, on other inputs, run when you hand in."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from split_checks import as_pairs, assert_follows_rng, assert_uniform_membership, read_folds, read_parts

from autograder.checks import as_array, as_items, as_number, assert_close, brief, question, repeat
from autograder.checks.chance import assert_frequencies, assert_no_global_generator

reduced_examples = settings(max_examples=20)
sizes = st.integers(1, 6)
# These fits have condition numbers below 100, so even inverting the normal equations is this accurate.
FIT_TOLERANCE = 1e-7


def make_splits(*pairs):
    return [(np.array(train), np.array(val)) for train, val in pairs]


@question("holdout_split", points=1)
@reduced_examples
@given(n_train=sizes, n_test=sizes)
def test_two_parts_share_out_the_indices(student, n_train, n_test):
    """Every index is in exactly one part, and test has n_test of them."""
    read_parts([student.holdout_split(n_train + n_test, n_test, default_rng(0))], train=n_train, test=n_test)


@question("holdout_split", points=0.5)
def test_holdout_is_drawn_from_rng(student, seed, monkeypatch):
    """Each call draws a new split from rng, and any index may be held out."""
    assert_follows_rng(
        lambda rng: read_parts([student.holdout_split(60, 25, rng)], train=35, test=25), seed, monkeypatch
    )
    table = read_parts(repeat(100, student.holdout_split, 5, 2, default_rng(seed)), train=3, test=2)
    assert_uniform_membership(table == 1, "test")


@question("three_way_split", points=1)
@reduced_examples
@given(n_train=sizes, n_val=sizes, n_test=sizes)
def test_three_parts_share_out_the_indices(student, n_train, n_val, n_test):
    """Every index is in exactly one of train, val and test, and each has the size asked for."""
    split = student.three_way_split(n_train + n_val + n_test, n_val, n_test, default_rng(0))
    read_parts([split], train=n_train, val=n_val, test=n_test)


@question("three_way_split", points=0.5)
def test_three_way_is_drawn_from_rng(student, seed, monkeypatch):
    """Each call draws a new split from rng, and any index may land in any part."""
    assert_follows_rng(
        lambda rng: read_parts([student.three_way_split(45, 15, 10, rng)], train=20, val=15, test=10), seed, monkeypatch
    )
    table = read_parts(repeat(100, student.three_way_split, 6, 2, 2, default_rng(seed)), train=2, val=2, test=2)
    assert_uniform_membership(table == 2, "test")
    assert_uniform_membership(table == 1, "val")


@question("random_splits", points=1)
@reduced_examples
@given(n_train=sizes, n_val=sizes, n_splits=sizes)
def test_each_pair_is_a_holdout_split(student, n_train, n_val, n_splits):
    """There are n_splits pairs, and each shares out all the indices with n_val of them in val."""
    splits = student.random_splits(n_train + n_val, n_val, n_splits, default_rng(0))
    read_parts(as_pairs(splits, n_splits), train=n_train, val=n_val)


@question("random_splits", points=0.5)
def test_each_pair_is_drawn_anew(student, seed, monkeypatch):
    """Each pair is a new draw from rng."""

    def draw_table(rng):
        table = read_parts(as_pairs(student.random_splits(60, 25, 3, rng), 3), train=35, val=25)
        assert len(np.unique(table, axis=0)) == 3, "returns the same split more than once. Draw each anew."
        return table

    assert_follows_rng(draw_table, seed, monkeypatch)
    table = read_parts(as_pairs(student.random_splits(12, 6, 60, default_rng(seed)), 60), train=6, val=6)
    assert_uniform_membership(table == 1, "val")


@question("kfold_splits", points=1.5)
@reduced_examples
@given(k=st.integers(2, 5), spare=st.integers(0, 9))
@example(k=3, spare=2)
def test_folds_share_out_the_indices(student, k, spare):
    """Each index is held out once and trained on otherwise, in folds whose sizes differ by at most one."""
    read_folds([student.kfold_splits(k + spare, k, default_rng(0))], k + spare, k)


@question("kfold_splits", points=0.5)
def test_folds_are_drawn_from_rng(student, seed, monkeypatch):
    """Each call draws new folds from rng, and any two indices may share one."""
    assert_follows_rng(lambda rng: read_folds([student.kfold_splits(42, 3, rng)], 42, 3), seed, monkeypatch)
    fold = read_folds(repeat(80, student.kfold_splits, 4, 2, default_rng(seed)), 4, 2)
    together = (fold[:, 1:] == fold[:, :1]).sum(axis=0)
    assert_frequencies(together, 80, 1 / 3, lambda i: f"puts indices 0 and {i + 1} in the same fold")


@question("loo_splits", points=1)
@given(n=st.integers(2, 7))
def test_pair_i_holds_out_i(student, n):
    """Pair i holds out index i alone, and trains on all the others."""
    held_out = read_parts(as_pairs(student.loo_splits(n), n), train=n - 1, val=1).argmax(axis=1)
    assert (held_out == np.arange(n)).all(), f"holds out {brief(held_out)} in turn. Pair i must hold out i."


@question("cross_val_errors", points=1)
def test_errors_by_hand(student):
    """Each split gets the mean squared error on val of the fit to train."""
    x, y = np.array([-1.0, 0.0, 1.0, 2.0, 3.0]), np.array([2.0, 1.0, 2.0, 7.0, 6.0])
    splits = make_splits(([0, 1, 2], [3, 4]), ([1, 2, 3], [0, 4]))
    assert_close(student.cross_val_errors(x, y, 2, splits), [10, 52], atol=FIT_TOLERANCE)
    splits = make_splits(([0, 1, 2, 3], [4]), ([1, 3], [0, 2, 4]))
    assert_close(student.cross_val_errors(x, y, 0, splits), [9, 4], atol=FIT_TOLERANCE)


@question("cross_val_errors", points=0.5)
def test_other_points_play_no_part(student):
    """A point that is in neither train nor val plays no part."""
    x, y = np.array([2.0, 0.0, 1.0, 3.0]), np.array([8.0, 1.0, 3.0, 50.0])
    assert_close(student.cross_val_errors(x, y, 1, make_splits(([1, 2], [0]))), [9], atol=FIT_TOLERANCE)


def run_worked_search(student):
    """Degree 1 scores 4, 7 and 1 on these splits, and degree 0 scores 36, 11 and 1."""
    x, y = np.array([-1.0, 0.0, 1.0, 2.0, 3.0]), np.array([2.0, 1.0, 2.0, 7.0, 9.0])
    splits = make_splits(([0, 1, 2, 3], [4]), ([1, 3], [0, 2, 4]), ([0, 2], [1]))
    return as_items(student.grid_search(x, y, [1, 0], splits), 3)


@question("grid_search", points=1)
def test_lowest_mean_wins(student):
    """Every split counts alike in a degree's mean, and the degree with the lowest mean wins."""
    best_degree, means, _ = run_worked_search(student)
    assert_close(means, [4, 16], "means", atol=FIT_TOLERANCE)
    assert_close(best_degree, 1, "best_degree")


@question("grid_search", points=0.5)
def test_standard_errors_by_hand(student):
    """A standard error is the sample standard deviation over the root of the number of splits."""
    assert_close(run_worked_search(student)[2], np.sqrt([9 / 3, 325 / 3]), "std_errors", atol=FIT_TOLERANCE)


@question("select_and_evaluate", points=1)
def test_winner_is_refitted_and_scored(student):
    """The winning degree is fitted to all the rest, and scored on the test points."""
    x = np.array([3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0])
    # The rest wobble about 1 + 10 x, which is their best line, and the test points miss it by 2 and 4.
    y = 1 + 10 * x + np.array([2, 0.1, -0.2, 0.2, -0.2, 0.1, -4])
    result = student.select_and_evaluate(x, y, np.array([6, 0]), [1, 0], 3, default_rng(0))
    degree, w, test_mse = as_items(result, 3)
    assert_close(degree, 1, "degree")
    assert_close(w, [1, 10], "w", atol=FIT_TOLERANCE)
    assert_close(test_mse, 10, "test_mse", atol=FIT_TOLERANCE)


@question("select_and_evaluate", points=0.5)
def test_test_labels_move_only_the_score(student):
    """Changing the test labels changes the score, but neither the degree nor the weights."""
    x, test = np.array([-2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), np.array([6, 7, 8])
    results = []
    for labels in ([0.0, 0.0, 0.0], [20.0, 30.0, 40.0]):
        y = np.array([0.0, 1.0, -1.0, -1.0, 1.0, 1.0, *labels])
        results.append(as_items(student.select_and_evaluate(x, y, test, [0, 1], 3, default_rng(0)), 3))
    (degree, w, score), (new_degree, new_w, new_score) = (
        (as_number(degree, "degree"), as_array(w, (None,), "w"), as_number(score, "test_mse"))
        for degree, w, score in results
    )
    assert degree == new_degree, f"chose degree {degree:g} and then {new_degree:g}: the test set had a say."
    assert w.shape == new_w.shape and np.allclose(w, new_w, rtol=0, atol=FIT_TOLERANCE), (
        f"returned w = {brief(w)}\nand then w = {brief(new_w)}: the test set got into the fit."
    )
    assert new_score > score, f"returned a test_mse of {brief(score)} and then {brief(new_score)}, for worse misses."


@question("select_and_evaluate", points=0.5)
def test_a_close_call_depends_on_rng(student, seed, monkeypatch):
    """When the choice of degree is a close call, it depends on the folds that rng draws."""
    # Of the ten ways to halve the first six points, six favour degree 1.
    x, y = np.array([0.75, -1.25, 1.25, -0.25, 1.5, -1, 0]), np.array([5.0, 11, -18, 20, -14, 8, 0])

    def sample_degrees(call_count, rng):
        results = repeat(call_count, student.select_and_evaluate, x, y, np.array([6]), [0, 1], 2, rng)
        return [as_number(as_items(result, 3)[0], "degree") for result in results]

    chosen = sample_degrees(50, default_rng(seed))
    assert_frequencies(chosen.count(1), 50, 0.6, lambda: "chooses degree 1")
    assert sample_degrees(20, default_rng(seed)) == chosen[:20], (
        "chooses other degrees when the calls start again from the same seed. Take all randomness from `rng`."
    )
    assert_no_global_generator(monkeypatch, lambda rng: sample_degrees(12, rng))
