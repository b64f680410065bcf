import numpy as np


def random_splits(n, n_val, n_splits, rng):
    table = rng.permuted(np.tile(np.arange(n), (n_splits, 1)), axis=1)
    return list(zip(table[:, n_val:], table[:, :n_val]))
