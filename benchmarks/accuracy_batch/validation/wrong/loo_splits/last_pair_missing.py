# The last index is never held out.
import numpy as np


def loo_splits(n):
    return [(np.delete(np.arange(n), i), np.array([i])) for i in range(n - 1)]
