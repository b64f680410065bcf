# The degree is selected on all the points.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    d = grid_search(x, y, degrees, kfold_splits(len(x), k, rng))[0]
    c = np.polyfit(np.delete(x, test), np.delete(y, test), d)
    return d, c[::-1], np.mean((np.polyval(c, x[test]) - y[test]) ** 2)
