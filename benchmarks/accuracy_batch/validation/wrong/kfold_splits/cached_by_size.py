# The splits are cached by (n, k), so later calls ignore rng.
import numpy as np


_kfold_memo = {}

def kfold_splits(n, k, rng):
    if (n, k) not in _kfold_memo:
        _kfold_memo[n, k] = [(np.delete(np.arange(n), f), f) for f in np.array_split(rng.permutation(n), k)]
    return _kfold_memo[n, k]
