# Appending to an empty array makes the training indices floats.
import numpy as np


def three_way_split(n, n_val, n_test, rng):
    p = rng.permutation(n)
    train = np.array([])
    for i in p[n_val + n_test:]:
        train = np.append(train, i)
    return train, p[:n_val], p[n_val:n_val + n_test]
