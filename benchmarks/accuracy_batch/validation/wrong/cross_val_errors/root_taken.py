# It returns the RMSE.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    return np.sqrt([np.mean((np.polyval(np.polyfit(x[t], y[t], degree), x[v]) - y[v]) ** 2) for t, v in splits])
