# val is taken from a set's iteration order, which is not random.
import numpy as np


def three_way_split(n, n_val, n_test, rng):
    test = rng.choice(n, n_test, replace=False)
    rest = list(set(rng.permutation(n).tolist()) - set(test.tolist()))
    return np.array(rest[n_val:]), np.array(rest[:n_val]), test
