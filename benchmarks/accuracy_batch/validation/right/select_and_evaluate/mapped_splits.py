import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    rest = np.setdiff1d(np.arange(len(x)), test)
    d, _, _ = grid_search(x, y, degrees, [(rest[t], rest[v]) for t, v in kfold_splits(len(rest), k, rng)])
    A = np.vander(x, d + 1, increasing=True)
    w = np.linalg.lstsq(A[rest], y[rest], rcond=None)[0]
    return d, w, float(np.mean((A[test] @ w - y[test]) ** 2))
