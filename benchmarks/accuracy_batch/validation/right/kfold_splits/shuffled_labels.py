import numpy as np


def kfold_splits(n, k, rng):
    fold = rng.permutation(n) % k
    return [(np.flatnonzero(fold != j), np.flatnonzero(fold == j)) for j in range(k)]
