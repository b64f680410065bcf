# The latest year is held out when its rank is a multiple of step.
import numpy as np


def interpolation_split(years, step):
    val = np.argsort(years)[step::step]
    return np.delete(np.arange(len(years)), val), val
