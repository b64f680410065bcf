# It trains on everything outside val.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    return np.array([np.mean((np.polyval(np.polyfit(np.delete(x, v), np.delete(y, v), degree), x[v]) - y[v]) ** 2) for t, v in splits])
