# The test indices are drawn with replacement.
import numpy as np


def holdout_split(n, n_test, rng):
    test = rng.choice(n, n_test)
    return np.setdiff1d(np.arange(n), test), test
