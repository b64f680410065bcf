# The test set is always the last indices.
import numpy as np


def three_way_split(n, n_val, n_test, rng):
    p = rng.permutation(n - n_test)
    return p[n_val:], p[:n_val], np.arange(n - n_test, n)
