import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    from numpy.polynomial import polynomial as P
    locked = np.isin(np.arange(x.size), test)
    folds = kfold_splits(x.size - len(test), k, rng)
    degree, means, errors = grid_search(x[~locked], y[~locked], degrees, folds)
    w = P.polyfit(x, y, degree)
    return degree, list(w), float(np.mean((P.polyval(x[locked], w) - y[locked]) ** 2))
