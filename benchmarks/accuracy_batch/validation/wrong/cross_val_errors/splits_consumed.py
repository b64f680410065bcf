# It empties the caller's splits.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    out = []
    while splits:
        t, v = splits.pop(0)
        out.append(np.mean((np.polyval(np.polyfit(x[t], y[t], degree), x[v]) - y[v]) ** 2))
    return np.array(out)
