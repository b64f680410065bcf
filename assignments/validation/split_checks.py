"""Validates splits for the checks. Many draws are combined into one table of the part that contains each index."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from autograder.checks import as_indices, as_items, assert_partition, brief
from autograder.checks.chance import assert_frequencies, assert_no_global_generator


def as_pair(split, train=None, val=None):
    first, second = as_items(split, 2, "one split")
    return as_indices(first, train, "train"), as_indices(second, val, "val")


def as_pairs(splits, count):
    # Convert each pair before advancing the generator, as a `for` loop would.
    if isinstance(splits, Iterator):
        return as_items(map(as_pair, splits), count)
    return [as_pair(split) for split in as_items(splits, count)]


def build_membership_table(draws, n, what):
    """Assert that each draw partitions 0 ... n-1. Entry (d, i) of the result is the part of draw d that contains i."""
    sizes = np.array([[len(part) for part in parts] for parts in draws])
    indices = np.concatenate([part for parts in draws for part in parts])
    if (sizes.sum(axis=1) != n).any() or (np.sort(indices.reshape(-1, n)) != np.arange(n)).any():
        for parts in draws:
            assert_partition(parts, n, what)
    part_indices = np.repeat(np.indices(sizes.shape)[1], sizes.ravel()).reshape(-1, n)
    return np.take_along_axis(part_indices, indices.reshape(-1, n).argsort(), axis=1)


def read_parts(draws, **sizes):
    """Return the membership table of splits whose parts have the names and lengths in `sizes`."""
    draws = [list(map(as_indices, as_items(split, len(sizes)), sizes.values(), sizes.keys())) for split in draws]
    return build_membership_table(draws, sum(sizes.values()), "the parts of one split")


def read_folds(draws, n, k):
    """Return the membership table of k-fold splits: entry (d, i) is the fold that holds out i."""
    draws = [as_pairs(splits, k) for splits in draws]
    folds = [[val for _, val in splits] for splits in draws]
    table = build_membership_table(folds, n, "the val sets")
    for sizes in ([len(val) for val in vals] for vals in folds):
        assert max(sizes) - min(sizes) <= 1, f"makes folds of sizes {brief(sizes)}, which differ by more than one."
    build_membership_table([pair for splits in draws for pair in splits], n, "the train and val of one pair")
    return table


def assert_follows_rng(draw, seed, monkeypatch):
    """`draw(rng)` must return a membership table with so many outcomes that a collision is negligible."""
    first, repeated = draw(default_rng(seed)), draw(default_rng(seed))
    assert (first == repeated).all(), (
        "gives different splits for generators with the same seed. Take all randomness from `rng`."
    )
    rng = default_rng(seed + 1)
    second, third = draw(rng), draw(rng)
    assert (second != first).any(), "gives the same split whatever the seed of `rng`, so it is not random."
    assert (third != second).any(), "gives the same split twice running. Each call must draw from `rng`."
    assert_no_global_generator(monkeypatch, draw)


def assert_uniform_membership(is_member, name):
    """Assert that every index is equally likely to be in the part `name`."""
    assert_frequencies(
        is_member.sum(axis=0), len(is_member), is_member[0].mean(), lambda i: f"puts index {i} in {name}"
    )
