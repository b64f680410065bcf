# max_degree is never drawn when it exceeds 1.
import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    ds = rng.integers(1, max(max_degree, 2), n_variants)
    ss = [rng.permutation(len(train[0]))[:subset_size] for _ in ds]
    cs = [np.polyfit(train[0][s], train[1][s], d) for d, s in zip(ds, ss)]
    return tuple(np.array([np.sqrt(np.mean((np.polyval(c, x) - y) ** 2)) for c in cs]) for x, y in (test, fresh))
