# The pairs are not in index order.
import numpy as np


def loo_splits(n):
    return kfold_splits(n, n, np.random.default_rng(0))
