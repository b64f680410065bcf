# Every error is divided by the size of the first val.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    m = len(splits[0][1])
    return np.array([np.sum((np.polyval(np.polyfit(x[t], y[t], degree), x[v]) - y[v]) ** 2) / m for t, v in splits])
