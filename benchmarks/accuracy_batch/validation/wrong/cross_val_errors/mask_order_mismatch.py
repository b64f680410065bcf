# x is selected by a mask and y by indices, which disagree for unsorted val.
import numpy as np


def cross_val_errors(x, y, degree, splits):
    out = []
    for t, v in splits:
        mask = np.isin(np.arange(len(x)), v)
        out.append(np.mean((np.polyval(np.polyfit(x[t], y[t], degree), x[mask]) - y[v]) ** 2))
    return np.array(out)
