# Only the order of contiguous folds is random.
import numpy as np


def kfold_splits(n, k, rng):
    folds = np.array_split(np.arange(n), k)
    return [(np.delete(np.arange(n), folds[j]), folds[j]) for j in rng.permutation(k)]
