# One seed out of 100 determines all the splits, so calls often repeat.
import numpy as np


def random_splits(n, n_val, n_splits, rng):
    local = np.random.default_rng(rng.integers(100))
    return [holdout_split(n, n_val, local) for _ in range(n_splits)]
