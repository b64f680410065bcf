# The splits are rotations of one permutation.
import numpy as np


def random_splits(n, n_val, n_splits, rng):
    p = rng.permutation(n)
    rolled = [np.roll(p, -i * n_val) for i in range(n_splits)]
    return [(q[n_val:], q[:n_val]) for q in rolled]
