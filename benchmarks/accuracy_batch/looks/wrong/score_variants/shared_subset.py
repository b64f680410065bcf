# All the variants share one subset.
import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    ds = rng.integers(1, max_degree + 1, n_variants)
    ss = [rng.permutation(len(train[0]))[:subset_size]] * n_variants
    cs = [np.polyfit(train[0][s], train[1][s], d) for d, s in zip(ds, ss)]
    return tuple(np.array([np.sqrt(np.mean((np.polyval(c, x) - y) ** 2)) for c in cs]) for x, y in (test, fresh))
