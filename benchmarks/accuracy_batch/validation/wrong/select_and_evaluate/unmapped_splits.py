# The splits of the rest index the full data.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr, yr = np.delete(x, test), np.delete(y, test)
    d = grid_search(x, y, degrees, kfold_splits(len(xr), k, rng))[0]
    c = np.polyfit(xr, yr, d)
    return d, c[::-1], np.mean((np.polyval(c, x[test]) - y[test]) ** 2)
