import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    out = np.empty((2, n_variants))
    for i in range(n_variants):
        s = rng.choice(len(train[0]), subset_size, replace=False)
        c = np.polyfit(train[0][s], train[1][s], rng.integers(1, max_degree + 1))
        out[:, i] = [np.sqrt(np.mean((np.polyval(c, x) - y) ** 2)) for x, y in (test, fresh)]
    return out[0], out[1]
