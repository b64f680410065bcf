# The errors are stored as float16.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    out = np.empty(len(splits), dtype=np.half)
    for i, (t, v) in enumerate(splits):
        out[i] = np.mean((np.polyval(np.polyfit(x[t], y[t], degree), x[v]) - y[v]) ** 2)
    return out
