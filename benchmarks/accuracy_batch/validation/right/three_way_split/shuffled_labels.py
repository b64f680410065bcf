import numpy as np


def three_way_split(n, n_val, n_test, rng):
    labels = rng.permutation(np.repeat([0, 1, 2], [n - n_val - n_test, n_val, n_test]))
    return tuple(np.flatnonzero(labels == part) for part in range(3))
