# Points whose x equals a test x are also removed from the rest.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    keep = ~np.isin(x, x[test])
    d = grid_search(x[keep], y[keep], degrees, kfold_splits(int(keep.sum()), k, rng))[0]
    c = np.polyfit(x[keep], y[keep], d)
    return d, c[::-1], np.mean((np.polyval(c, x[test]) - y[test]) ** 2)
