# It shuffles the caller's training arrays in place.
import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    x, y = train
    cs = []
    for _ in range(n_variants):
        p = rng.permutation(len(x))
        x[:], y[:] = x[p], y[p]
        cs.append(np.polyfit(x[:subset_size], y[:subset_size], rng.integers(1, max_degree + 1)))
    return tuple(np.array([np.sqrt(np.mean((np.polyval(c, a) - b) ** 2)) for c in cs]) for a, b in (test, fresh))
