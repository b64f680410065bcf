import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr, yr = np.delete(x, test), np.delete(y, test)
    d = grid_search(xr, yr, degrees, kfold_splits(len(xr), k, rng))[0]
    w = np.polynomial.polynomial.polyfit(xr, yr, d)
    return d, w, np.mean((np.polynomial.polynomial.polyval(x[test], w) - y[test]) ** 2)
