# w is in Polynomial.fit's scaled variable.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr, yr = np.delete(x, test), np.delete(y, test)
    d = grid_search(xr, yr, degrees, kfold_splits(len(xr), k, rng))[0]
    p = np.polynomial.Polynomial.fit(xr, yr, d)
    return d, p.coef, np.mean((p(x[test]) - y[test]) ** 2)
