import numpy as np


def random_splits(n, n_val, n_splits, rng):
    pairs = []
    for number in range(1, n_splits):
        order = np.argsort(rng.random(n))
        pairs.append([order[:-n_val].tolist(), order[-n_val:].tolist()])
    return pairs
