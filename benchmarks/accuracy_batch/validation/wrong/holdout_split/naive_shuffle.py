# Swapping each index with any index gives a biased shuffle.
import numpy as np


def holdout_split(n, n_test, rng):
    a = list(range(n))
    for i in range(n):
        j = rng.integers(n)
        a[i], a[j] = a[j], a[i]
    return np.array(a[n_test:]), np.array(a[:n_test])
