import numpy as np


def holdout_split(n, n_test, rng):
    order = np.argsort(rng.random(n))
    return order[n_test:], order[:n_test]
