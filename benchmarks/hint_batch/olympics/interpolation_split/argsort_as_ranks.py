import numpy as np


def interpolation_split(years, step):
    ranks = years.argsort()
    val = [i for i, r in enumerate(ranks) if r in range(step, len(years) - 1, step)]
    return np.array([i for i in range(len(years)) if i not in val]), np.array(val)
