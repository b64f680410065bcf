# The ranks are counted from 1.
import numpy as np


def interpolation_split(years, step):
    val = np.argsort(years)[step - 1:-1:step]
    return np.delete(np.arange(len(years)), val), val
