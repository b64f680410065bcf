import numpy as np


def holdout_split(n, n_test, rng):
    indices = list(range(n))
    rng.shuffle(indices)
    test = indices[0:n_test]
    train = indices[n_test + 1:]
    return np.array(train, dtype=int), np.array(test, dtype=int)
