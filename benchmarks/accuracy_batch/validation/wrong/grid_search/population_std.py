# The standard deviation has ddof=0.
import numpy as np


def grid_search(x, y, degrees, splits):
    E = np.array([cross_val_errors(x, y, d, splits) for d in degrees])
    return degrees[E.mean(1).argmin()], E.mean(1), E.std(1) / np.sqrt(len(splits))
