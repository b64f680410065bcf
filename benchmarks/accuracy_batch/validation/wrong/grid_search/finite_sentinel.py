# The search starts at 1000, so it fails when every mean is larger.
import numpy as np


def grid_search(x, y, degrees, splits):
    E = np.array([cross_val_errors(x, y, d, splits) for d in degrees])
    best, lowest = degrees[0], 1000
    for d, m in zip(degrees, E.mean(1)):
        if m < lowest:
            best, lowest = d, m
    return best, E.mean(1), E.std(1, ddof=1) / np.sqrt(len(splits))
