import numpy as np


def three_way_split(n, n_val, n_test, rng):
    rest, test = map(np.asarray, holdout_split(n, n_test, rng))
    train, val = holdout_split(len(rest), n_val, rng)
    return rest[train], rest[val], test
