# np.delete removes positions of the permutation instead of values.
import numpy as np


def kfold_splits(n, k, rng):
    p = rng.permutation(n)
    return [(np.delete(p, f), f) for f in np.array_split(p, k)]
