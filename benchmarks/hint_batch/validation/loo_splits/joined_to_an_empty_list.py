import numpy as np


def loo_splits(n):
    splits = []
    for i in range(n):
        train = np.append(list(range(i)), list(range(i + 1, n)))
        splits.append((train, np.array([i])))
    return splits
