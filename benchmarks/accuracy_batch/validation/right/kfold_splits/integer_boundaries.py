import itertools
import numpy as np


def kfold_splits(n, k, rng):
    p = rng.permutation(n)
    edges = [j * n // k for j in range(k + 1)]
    return [(np.r_[p[:a], p[b:]], p[a:b]) for a, b in itertools.pairwise(edges)]
