# Concatenating an empty list makes the first and last train arrays floats.
import numpy as np


def loo_splits(n):
    idx = list(range(n))
    return [(np.concatenate([idx[:i], idx[i + 1:]]), np.array([i])) for i in idx]
