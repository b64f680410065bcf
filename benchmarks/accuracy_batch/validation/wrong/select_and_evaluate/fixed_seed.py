# The folds come from a fixed seed instead of rng.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr, yr = np.delete(x, test), np.delete(y, test)
    d = grid_search(xr, yr, degrees, kfold_splits(len(xr), k, np.random.default_rng(42)))[0]
    c = np.polyfit(xr, yr, d)
    return d, c[::-1], np.mean((np.polyval(c, x[test]) - y[test]) ** 2)
