import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    degrees = rng.integers(max_degree, size=n_variants) + 1
    subsets = rng.random((n_variants, len(train[0]))).argsort(axis=1)[:, :subset_size]
    A = np.vander(train[0], max_degree + 1, increasing=True)
    W = np.zeros((max_degree + 1, n_variants))
    for i, (d, s) in enumerate(zip(degrees, subsets)):
        W[: d + 1, i] = np.linalg.lstsq(A[s, : d + 1], train[1][s], rcond=None)[0]
    return tuple(np.sqrt(((np.vander(x, max_degree + 1, increasing=True) @ W - y[:, None]) ** 2).mean(0)) for x, y in (test, fresh))
