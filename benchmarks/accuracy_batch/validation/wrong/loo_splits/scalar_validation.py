# val is a number instead of an array.
import numpy as np


def loo_splits(n):
    return [(np.delete(np.arange(n), i), i) for i in range(n)]
