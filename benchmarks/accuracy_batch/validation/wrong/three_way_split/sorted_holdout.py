# The held-out indices are sorted before division, so val is always below test.
import numpy as np


def three_way_split(n, n_val, n_test, rng):
    held = np.sort(rng.choice(n, n_val + n_test, replace=False))
    return np.setdiff1d(np.arange(n), held), held[:n_val], held[n_val:]
