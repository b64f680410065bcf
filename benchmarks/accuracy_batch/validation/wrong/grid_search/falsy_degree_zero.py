# `not best` treats degree 0 as unset, so a later degree replaces it.
import numpy as np


def grid_search(x, y, degrees, splits):
    E = np.array([cross_val_errors(x, y, d, splits) for d in degrees])
    best = lowest = None
    for d, m in zip(degrees, E.mean(1)):
        if not best or m < lowest:
            best, lowest = d, m
    return best, E.mean(1), E.std(1, ddof=1) / np.sqrt(len(splits))
