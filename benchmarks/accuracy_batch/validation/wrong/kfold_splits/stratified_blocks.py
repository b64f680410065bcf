# Each block of k consecutive indices is spread over all the folds.
import numpy as np


def kfold_splits(n, k, rng):
    fold = np.concatenate([rng.permutation(k) for _ in range(n // k + 1)])[:n]
    return [(np.where(fold != j)[0], np.where(fold == j)[0]) for j in range(k)]
