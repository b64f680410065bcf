# Index n - 1 is never in the test set.
import numpy as np


def holdout_split(n, n_test, rng):
    test = rng.choice(np.arange(0, n - 1), n_test, replace=False)
    return np.delete(np.arange(n), test), test
