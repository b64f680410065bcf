import numpy as np


def loo_splits(n):
    splits = []
    for i in range(n):
        train = np.arange(n)
        np.delete(train, i)
        splits.append((train, np.array([i])))
    return splits
