# The degrees are balanced across variants instead of independent.
import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    ds = rng.permutation(np.resize(rng.permutation(max_degree) + 1, n_variants))
    ss = [rng.permutation(len(train[0]))[:subset_size] for _ in ds]
    cs = [np.polyfit(train[0][s], train[1][s], d) for d, s in zip(ds, ss)]
    return tuple(np.array([np.sqrt(np.mean((np.polyval(c, x) - y) ** 2)) for c in cs]) for x, y in (test, fresh))
