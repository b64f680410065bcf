# The test set is always a circular block.
import numpy as np


def holdout_split(n, n_test, rng):
    order = np.roll(np.arange(n), rng.integers(n))
    return order[n_test:], order[:n_test]
