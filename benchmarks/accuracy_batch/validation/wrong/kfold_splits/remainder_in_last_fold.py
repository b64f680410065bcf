# The last fold takes the whole remainder.
import numpy as np


def kfold_splits(n, k, rng):
    p, size = rng.permutation(n), n // k
    folds = [p[j * size:(j + 1) * size if j < k - 1 else n] for j in range(k)]
    return [(np.setdiff1d(p, f), f) for f in folds]
