import numpy as np


def loo_splits(n):
    return [(np.flatnonzero(~row), np.flatnonzero(row)) for row in np.eye(n, dtype=bool)]
