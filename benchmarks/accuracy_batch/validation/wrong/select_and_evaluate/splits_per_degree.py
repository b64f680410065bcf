# Each degree is scored on its own splits.
import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    xr, yr = np.delete(x, test), np.delete(y, test)
    d = min(degrees, key=lambda g: np.mean(cross_val_errors(xr, yr, g, kfold_splits(len(xr), k, rng))))
    c = np.polyfit(xr, yr, d)
    return d, c[::-1], np.mean((np.polyval(c, x[test]) - y[test]) ** 2)
