# The latest year is in neither part.
import numpy as np


def interpolation_split(years, step):
    order = np.argsort(years)[:-1]
    val = order[step::step]
    return np.setdiff1d(order, val), val
