# Folds of size ceil(n / k) leave the last one too small.
import math
import numpy as np


def kfold_splits(n, k, rng):
    p, size = rng.permutation(n), math.ceil(n / k)
    return [(np.setdiff1d(p, p[j * size:(j + 1) * size]), p[j * size:(j + 1) * size]) for j in range(k)]
