# Every pair is a view of one array that is shuffled in place.
import numpy as np


def random_splits(n, n_val, n_splits, rng):
    idx, out = np.arange(n), []
    for _ in range(n_splits):
        rng.shuffle(idx)
        out.append((idx[n_val:], idx[:n_val]))
    return out
