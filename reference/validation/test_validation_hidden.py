"""The hidden checks."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
import problems
import uniformity
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from problems import (
    ROUNDING_ERROR,
    WIDE_SPAN,
    compute_expected_errors,
    find_best_degrees,
    make_design_matrix,
    make_problem,
    scales,
    seeds,
    spans,
)
from split_checks import as_pair, as_pairs, read_folds, read_parts
from uniformity import assert_all_equally_likely, assert_random_subsets, enumerate_fold_assignments, enumerate_splits

from autograder.checks import as_items, as_number, assert_close, brief, from_expression, question, repeat
from autograder.checks.chance import assert_frequencies
from autograder.checks.tolerance import fit_tolerance

reduced_examples = settings(max_examples=20)
LARGE_N = 2400  # a right answer may take n² steps in plain Python


def list_overflow_sizes(parts):
    """Return an n that overflows 16 bits if any of `parts` has so narrow a dtype. Other answers skip that case."""
    has_narrow_dtype = any(isinstance(part, np.ndarray) and part.itemsize < 4 for part in parts)
    return [2**16 + 99] if has_narrow_dtype else []


# Exhaustive for small n, because a size computed from a float fraction is wrong for only a few pairs.
EDGE_SIZES = [(n, m) for n in (2, 3, 22, 25) for m in range(1, n)] + [
    (49, 1),
    (100, 29),
    (130, 129),
    (260, 1),
    (300, 258),
]


@question("holdout_split", points=1)
def test_holdout_of_any_size(student, seed):
    """The parts are right for any sizes, from one index to thousands."""
    for n, n_test in [*EDGE_SIZES, (LARGE_N, 1100)]:
        split = as_items(student.holdout_split(n, n_test, default_rng(seed + n_test)), 2)
        read_parts([split], train=n - n_test, test=n_test)
    for n in list_overflow_sizes(split):
        read_parts([student.holdout_split(n, 9, default_rng(0))], train=n - 9, test=9)


@question("holdout_split", points=1)
def test_holdout_is_uniformly_random(student, seed):
    """Every split is equally likely, whatever the one before it was."""

    def draw_table(call_count, n, n_test):
        splits = repeat(call_count, student.holdout_split, n, n_test, default_rng(seed + n))
        return read_parts(splits, train=n - n_test, test=n_test)

    for call_count, n, n_test in ((100, 2, 1), (500, 3, 1), (300, 4, 3), (800, 5, 2)):
        assert_all_equally_likely(draw_table(call_count, n, n_test), enumerate_splits((n - n_test, n_test)))
    for call_count, n, n_test in ((400, 48, 12), (200, 41, 30), (60, 384, 173), (6, LARGE_N, 800)):
        assert_random_subsets(draw_table(call_count, n, n_test) == 1, "test")


@question("three_way_split", points=1)
def test_three_way_of_any_size(student, seed):
    """The parts are right for any sizes, from one index to thousands."""
    edges = [(n + other, m, other) for n, m in EDGE_SIZES for other in [1 + m % 7]]
    edges += [(n, other, m) for n, m, other in edges[::2]] + [(49, m, m) for m in range(1, 25)]
    edges += [sizes for n, m in ((22, 15), (25, 7), (100, 29), (100, 55)) for sizes in ((n, m, 2), (n, 2, m))]
    for n, n_val, n_test in [(3, 1, 1), *edges, (LARGE_N, 600, 1100)]:
        split = as_items(student.three_way_split(n, n_val, n_test, default_rng(seed + n_val)), 3)
        read_parts([split], train=n - n_val - n_test, val=n_val, test=n_test)
    for n in list_overflow_sizes(split):
        read_parts([student.three_way_split(n, 5, 4, default_rng(0))], train=n - 9, val=5, test=4)


@question("three_way_split", points=1)
def test_three_way_is_uniformly_random(student, seed):
    """Every split is equally likely, whatever the one before it was."""

    def draw_table(call_count, train, val, test):
        n = train + val + test
        splits = repeat(call_count, student.three_way_split, n, val, test, default_rng(seed + n))
        return read_parts(splits, train=train, val=val, test=test)

    for call_count, *parts in ((400, 1, 1, 1), (500, 2, 1, 1), (900, 1, 2, 2)):
        assert_all_equally_likely(draw_table(call_count, *parts), enumerate_splits(tuple(parts)))
    for call_count, *parts in ((400, 24, 13, 11), (80, 128, 128, 128), (2, 1000, 600, 800)):
        table = draw_table(call_count, *parts)
        for part, name in enumerate(("train", "val", "test")):
            assert_random_subsets(table == part, name)


def draw_random_splits(student, n_splits, n, n_val, seed):
    splits = student.random_splits(n, n_val, n_splits, default_rng(seed))
    return read_parts(as_pairs(splits, n_splits), train=n - n_val, val=n_val)


@question("random_splits", points=0.5)
def test_random_splits_of_any_size(student, seed):
    """The pairs are right for any sizes, and any number of them."""
    for n, n_val in EDGE_SIZES:
        draw_random_splits(student, 1 + n_val % 3, n, n_val, seed + n_val)
    (split,) = as_items(student.random_splits(LARGE_N, 1100, 1, default_rng(seed)), 1)
    split = as_items(split, 2, "one split")
    read_parts([split], train=LARGE_N - 1100, val=1100)
    for n in list_overflow_sizes(split):
        draw_random_splits(student, 1, n, 9, seed)


@question("random_splits", points=0.5)
def test_random_splits_are_uniformly_random(student, seed):
    """Every split is equally likely, however many are asked for."""
    for n_splits, n, n_val in ((100, 2, 1), (500, 3, 1), (300, 4, 3), (800, 5, 2)):
        table = draw_random_splits(student, n_splits, n, n_val, seed + n)
        assert_all_equally_likely(table, enumerate_splits((n - n_val, n_val)))
    for n_splits, n, n_val in ((400, 48, 12), (60, 384, 173), (6, LARGE_N, 800)):
        assert_random_subsets(draw_random_splits(student, n_splits, n, n_val, seed + n) == 1, "val")


@question("random_splits", points=1)
def test_random_splits_are_independent(student, seed):
    """The splits of one call are independent, so they may overlap or even coincide."""

    def draw_table(call_count, n, n_val, n_splits):
        calls = repeat(call_count, student.random_splits, n, n_val, n_splits, default_rng(seed + n))
        splits = [split for call in calls for split in as_pairs(call, n_splits)]
        return read_parts(splits, train=n - n_val, val=n_val).reshape(call_count, n_splits, n)

    held_out = draw_table(300, 3, 1, 3).argmax(axis=2)
    pairs = list(combinations(range(3), 2))
    assert_frequencies(
        [np.bincount(3 * held_out[:, a] + held_out[:, b], minlength=9).reshape(3, 3) for a, b in pairs],
        300,
        1 / 9,
        lambda p, i, j: f"holds out [{i}] in split {pairs[p][0]} and [{j}] in split {pairs[p][1]}",
    )
    assert_random_subsets(draw_table(40, 60, 15, 4).reshape(-1, 60) == 1, "val")
    assert_random_subsets(draw_table(60, 40, 20, 1).reshape(-1, 40) == 1, "val")


@question("kfold_splits", points=1)
def test_folds_of_any_size(student, seed):
    """The folds are right for any n and k."""
    edges = [(n, k) for n in (2, 3, 11, 15) for k in range(2, n + 1)]
    for n, k in [*edges, (30, 22), (49, 11), (61, 7), (100, 13), (135, 130), (263, 10), (1100, 3)]:
        splits = as_items(student.kfold_splits(n, k, default_rng(seed + k)), k)
        splits = [as_items(split, 2, "one split") for split in splits]
        read_folds([splits], n, k)
    for n in list_overflow_sizes(splits[0]):
        read_folds([student.kfold_splits(n, 2, default_rng(0))], n, 2)


@question("kfold_splits", points=0.5)
def test_n_folds_leave_one_out(student, seed):
    """With k = n, it is leave-one-out in some order."""
    for n in (2, 5, 16, 258):
        splits = as_pairs(student.kfold_splits(n, n, default_rng(seed)), n)
        read_parts(splits, train=n - 1, val=1)
        read_folds([splits], n, n)


@question("kfold_splits", points=1)
def test_folds_are_uniformly_random(student, seed):
    """Every division into folds is equally likely, whatever the one before it was."""

    def draw_table(call_count, n, k):
        return read_folds(repeat(call_count, student.kfold_splits, n, k, default_rng(seed + n)), n, k)

    for call_count, n, k in ((200, 3, 2), (400, 4, 2), (420, 5, 3)):
        assert_all_equally_likely(
            uniformity.canonicalize_folds(draw_table(call_count, n, k)), enumerate_fold_assignments(n, k)
        )
    for call_count, n, k in ((200, 47, 3), (50, 258, 3), (8, LARGE_N, 2)):
        folds = draw_table(call_count, n, k)
        assert_random_subsets(uniformity.choose_fold(folds, largest=True), "a given fold")
        if n % k:
            assert_random_subsets(uniformity.choose_fold(folds, largest=False), "the smallest fold")


@question("loo_splits", points=1)
def test_leave_one_out_of_any_size(student):
    """The pairs are right for any n, from two to hundreds."""
    # Of the largest only a few pairs are read, since a generator of generators yields one index at a time.
    for n, step in ((2, 1), (12, 1), (33, 4), (259, 43)):
        for i, split in islice(enumerate(iterate_splits(student.loo_splits(n), n)), 0, None, step):
            train, val = as_pair(split, n - 1, 1)
            assert val[0] == i, f"holds out index {val[0]} in pair {i}."
            read_parts([(train, val)], train=n - 1, val=1)


def iterate_splits(splits, count):
    """Yield each split as it is generated, then assert that there were `count` of them."""
    split_count = 0
    for split_count, split in enumerate(splits if isinstance(splits, Iterator) else as_items(splits, count), 1):
        assert split_count <= count, f"returned more than {count} pairs."
        yield split
    assert split_count == count, f"returned {split_count} pairs, not {count}."


WIDE_LINE = make_problem(1, 10, 2, span=WIDE_SPAN, seed=7, complete=True)


def assert_errors(student, reference, x, y, degrees, splits):
    (errors,), (tolerances,) = compute_expected_errors(reference, x, y, degrees, splits)
    assert_close(student.cross_val_errors(x, y, degrees[0], splits), errors, rtol=0, atol=tolerances)


@question("cross_val_errors", points=1)
@reduced_examples
@given(case=problems.make_problem_strategy(1, complete=True))
@example(case=make_problem(2, 3, 1, complete=True))  # examples never shrink, so a small one goes first
@example(case=make_problem(9, 30, 4, complete=True))
@example(case=make_problem(12, 60, 2, complete=True))
@example(case=make_problem(2, 1500, 1, complete=True))
@example(case=WIDE_LINE)
def test_errors_on_folds(student, reference, case):
    """The errors are right on folds of any data, at any degree."""
    assert_errors(student, reference, *case)


@question("cross_val_errors", points=1)
@given(case=problems.make_problem_strategy(1))
@example(case=make_problem(0, 1, 1))
@example(case=make_problem(3, 1, 2, scale=1e-12))
@example(case=make_problem(3, 4, 2, span=(0, 20), scale=1e7))
@example(case=make_problem(1, 6, 40))
def test_errors_on_any_splits(student, reference, case):
    """Each part is used just as it is given, whatever its size and order."""
    assert_errors(student, reference, *case)


@question("cross_val_errors", points=0.5)
@settings(max_examples=8)
@given(degree=st.integers(0, 3), spare=st.integers(4, 8), seed=seeds)
def test_hat_matrix_identity(student, degree, spare, seed):
    """A point's leave-one-out miss is its residual in the full fit, over one minus its leverage."""
    x, y = problems.draw_data(degree + spare, (-1, 1), 1, default_rng(seed))
    splits, (basis, _) = problems.make_loo_splits(np.arange(len(x))), np.linalg.qr(make_design_matrix(x, degree))
    hat = basis @ basis.T
    errors = ((y - hat @ y) / (1 - hat.diagonal())) ** 2
    tolerances = problems.compute_error_tolerances(x, y, degree, splits, errors)
    assert_close(student.cross_val_errors(x, y, degree, splits), errors, rtol=0, atol=tolerances)


def run_search(student, reference, case):
    errors, tolerances = compute_expected_errors(reference, *case)
    return errors, tolerances, as_items(student.grid_search(*case), 3)


def assert_among(value, allowed, what, reason):
    degree = as_number(value, what)
    assert degree in allowed, f"returned {degree:g} as {what}\nexpected {reason}"
    return int(degree)


search_problems = problems.make_problem_strategy(2, st.integers(1, 5))
SMALL_SEARCH = make_problem(2, 4, 3, n_degrees=3)
LONG_SEARCH = make_problem(10, 50, 3, n_degrees=11)
MANY_SPLITS = make_problem(1, 6, 35, n_degrees=2)


@question("grid_search", points=1)
@reduced_examples
@given(case=search_problems)
@example(case=SMALL_SEARCH)
@example(case=LONG_SEARCH)
@example(case=MANY_SPLITS)
@example(case=make_problem(2, 1500, 2, n_degrees=2, scale=1e-12, complete=True))
@example(case=WIDE_LINE)
def test_means_in_the_order_given(student, reference, case):
    """There is one mean for each degree, in the order given."""
    errors, tolerances, (_, means, _) = run_search(student, reference, case)
    assert_close(means, errors.mean(axis=1), "means", rtol=0, atol=tolerances.mean(axis=1))


@question("grid_search", points=0.5)
@reduced_examples
@given(case=search_problems)
@example(case=make_problem(2, 5, 2, scale=1e-12))
@example(case=MANY_SPLITS)
def test_standard_errors(student, reference, case):
    """The standard errors are right for any number of splits and degrees."""
    errors, tolerances, (_, _, std_errors) = run_search(student, reference, case)
    expected = errors.std(axis=1, ddof=1) / np.sqrt(len(case.splits))
    # The mean square less the squared mean is a fair formula for a variance, and rounds like the former.
    cancellation = np.sqrt(expected**2 + ROUNDING_ERROR * (errors**2).mean(axis=1)) - expected
    assert_close(std_errors, expected, "std_errors", rtol=0, atol=tolerances.max(axis=1) + cancellation)


@question("grid_search", points=1)
@settings(max_examples=30)
@given(case=problems.make_problem_strategy(2, st.integers(3, 5)))
@example(case=SMALL_SEARCH)
@example(case=make_problem(4, 20, 3, n_degrees=4, scale=1e-12, seed=100))  # the higher degree wins, by 0.3%
@example(case=make_problem(4, 20, 3, n_degrees=4, seed=1232))  # likewise, and comes first in the list
@example(case=make_problem(4, 20, 3, n_degrees=4, scale=1e7, seed=674))  # the lower one wins, by 0.5%
@example(case=LONG_SEARCH)
def test_best_degree(student, reference, case):
    """The best degree is the one with the lowest mean, wherever it stands in the list."""
    errors, tolerances, (best_degree, _, _) = run_search(student, reference, case)
    best = find_best_degrees(case.degrees, errors, tolerances)
    means = brief(errors.mean(axis=1))
    assert_among(best_degree, best, "best_degree", f"{best[0]}, since the degrees' means are {means}")


@question("select_and_evaluate", points=2)
@settings(max_examples=30)
@given(
    rest_and_k=st.integers(4, 9).map(lambda n: (n, n)) | st.tuples(st.integers(10, 20), st.integers(2, 5)),
    n_test=st.integers(1, 15),
    max_degree=st.integers(1, 4),
    span=spans,
    scale=scales,
    seed=seeds,
)
@example(rest_and_k=(2, 2), n_test=1, max_degree=0, span=(0, 1), scale=1, seed=0)
@example(rest_and_k=(30, 4), n_test=2, max_degree=3, span=(0, 30), scale=1e-12, seed=4)  # a single degree
@example(rest_and_k=(7, 7), n_test=2, max_degree=3, span=(-1, 1), scale=1e-12, seed=51)  # 2 beats 0 by 0.5%
@example(rest_and_k=(13, 13), n_test=2, max_degree=3, span=(-1, 1), scale=1e7, seed=601)  # ten folds disagree
@example(rest_and_k=(24, 24), n_test=2, max_degree=8, span=(-1, 1), scale=1, seed=428)  # likewise
@example(rest_and_k=(1100, 3), n_test=300, max_degree=3, span=(-2, 3), scale=1, seed=0)
@example(rest_and_k=(9, 9), n_test=2, max_degree=1, span=WIDE_SPAN, scale=1, seed=3)
def test_any_choice_and_refit(student, reference, rest_and_k, n_test, max_degree, span, scale, seed):
    """On any data the winner is refitted and scored, and with a fold per point it is leave-one-out's."""
    (n_rest, k), rng = rest_and_k, default_rng(seed)
    x, y = problems.draw_data(n_rest + n_test, span, scale, rng)
    test, rest = np.split(rng.permutation(len(x)), [n_test])
    if n_test > problems.MAX_LITERAL_SIZE:
        test = from_expression(f"np.random.default_rng({seed}).permutation({len(x)})[:{n_test}]")
        rest = np.delete(np.arange(len(x)), test)
    if k == n_rest:  # there is only one way to fold
        splits = problems.make_loo_splits(rest)
        degrees = problems.draw_degrees(problems.find_max_degree(x, max_degree, splits), 4, rng)
        errors, tolerances = compute_expected_errors(reference, x, y, degrees, splits)
        allowed = find_best_degrees(degrees, errors, tolerances)
        reason = f"{allowed[0]}, since the degrees' leave-one-out errors are {brief(errors.mean(axis=1))}"
    else:  # the condition number is largest when the training points are adjacent
        in_order, min_train_size = rest[x[rest].argsort()], n_rest + n_rest // -k
        clustered_splits = [
            (in_order[start : start + min_train_size], test)
            for start in (0, (n_rest - min_train_size) // 2, n_rest - min_train_size)
        ]
        degrees = allowed = problems.draw_degrees(
            problems.find_max_degree(x, max_degree, clustered_splits), 1 + seed % 4, rng
        )
        reason = f"one of {degrees}"
    chosen, w, test_mse = as_items(student.select_and_evaluate(x, y, test, degrees, k, default_rng(seed)), 3)
    degree = assert_among(chosen, allowed, "degree", reason)
    design = make_design_matrix(x[rest], degree)
    assert_close(w, np.linalg.lstsq(design, y[rest])[0], "w", rtol=0, atol=fit_tolerance(design, y[rest]))
    error, tolerance = compute_expected_errors(reference, x, y, [degree], [(rest, test)])
    assert_close(test_mse, error.item(), "test_mse", rtol=0, atol=tolerance.item())


# Calls, k, degrees, x and y. A search found these data, on which no folding comes within 1% of a tie. In the
# first two every folding chooses degree 0, and another k, a single hold-out, a dropped remainder, a mean
# weighted by size or new folds for each degree often does not. In the last two the folding decides.
SELECTION_CASES = [
    (30, 3, [1, 0, 2], [0.5, -1.5, 0.25, -0.25, 0.75], [-6, 1, 10, 13, -6]),
    (30, 2, [1, 0], [0.5, -0.25, -0.75, 1, 0.25], [16, -18, -7, 5, 0]),
    (60, 3, [3, 0, 2, 1], [-0.75, -1.5, 0.5, -1.25, 0, 1.25], [-8, 13, -4, 15, -16, -4]),
    (80, 2, [0, 1, 2], [1.25, -1.5, 0.75, 0, -0.75, 0.5], [-26, 8, -17, 25, 19, 0]),
]


def compute_selection_probabilities(reference, x, y, degrees, k):
    """Return the exact probability that each degree is selected, by enumerating the fold assignments."""
    n, selection_counts = len(x), np.zeros(len(degrees))
    for fold_assignment in enumerate_fold_assignments(n, k):
        splits = [(np.delete(np.arange(n), val), val) for val in uniformity.list_parts(fold_assignment)]
        selection_counts[degrees.index(reference.grid_search(x, y, degrees, splits)[0])] += 1
    return selection_counts / selection_counts.sum()


@question("select_and_evaluate", points=1)
def test_choice_by_one_random_k_fold(student, reference, seed):
    """Each degree is chosen as often as one random k-fold split of the rest would choose it."""
    for call_count, k, degrees, *rest in SELECTION_CASES:
        x, y = np.array(rest, dtype=float)
        probabilities = compute_selection_probabilities(reference, x, y, degrees, k)
        x, y = np.insert(x, [0, 2, 4], [2, -2, 0.1]), np.insert(y, [0, 2, 4], [40, -30, 9])
        arguments = x, y, np.array([3, 6, 0]), degrees, k, default_rng(seed)
        results = repeat(call_count, student.select_and_evaluate, *arguments)
        chosen = [as_number(as_items(result, 3)[0], "degree") for result in results]
        counts = [chosen.count(degree) for degree in degrees]
        assert_frequencies(counts, call_count, probabilities, lambda i, degrees=degrees: f"chooses degree {degrees[i]}")
