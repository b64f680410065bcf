# A default list accumulates pairs across calls.
import numpy as np


def loo_splits(n, pairs=[]):
    for i in range(n):
        pairs.append((np.delete(np.arange(n), i), np.array([i])))
    return pairs
