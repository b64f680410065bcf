import numpy as np


def three_way_split(n, n_val, n_test, rng):
    test = rng.choice(n, n_test, replace=False)
    train = np.setdiff1d(np.arange(n), test)
    val = rng.choice(train, n_val, replace=False)
    return train, val, test
