# The last multiple of step is always dropped, even when it is not the latest year.
import numpy as np


def interpolation_split(years, step):
    val = np.argsort(years)[step::step][:-1]
    return np.delete(np.arange(len(years)), val), val
