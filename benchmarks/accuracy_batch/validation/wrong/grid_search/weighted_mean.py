# The means are weighted by the size of val.
import numpy as np


def grid_search(x, y, degrees, splits):
    E = np.array([cross_val_errors(x, y, d, splits) for d in degrees])
    m = np.average(E, axis=1, weights=[len(v) for _, v in splits])
    return degrees[m.argmin()], m, E.std(1, ddof=1) / np.sqrt(len(splits))
