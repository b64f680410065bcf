# Each split is seeded by its index and rng is ignored.
import numpy as np


def random_splits(n, n_val, n_splits, rng):
    return [holdout_split(n, n_val, np.random.default_rng(i)) for i in range(n_splits)]
