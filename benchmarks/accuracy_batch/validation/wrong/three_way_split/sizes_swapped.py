# val has n_test indices and test has n_val.
import numpy as np


def three_way_split(n, n_val, n_test, rng):
    a, b, c = np.split(rng.permutation(n), [n_test, n_test + n_val])
    return c, a, b
