import numpy as np


def interpolation_split(years, step):
    val = np.argsort(years)[step:-1:step]
    return np.setdiff1d(np.arange(len(years)), val), val
