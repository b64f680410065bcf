import numpy as np


def loo_splits(n):
    return [((np.arange(1, n) + i) % n, np.array([i])) for i in range(n)]
