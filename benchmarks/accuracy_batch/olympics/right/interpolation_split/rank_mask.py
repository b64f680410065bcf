import numpy as np


def interpolation_split(years, step):
    rank = years.argsort().argsort()
    held = (rank % step == 0) & (rank > 0) & (rank < len(years) - 1)
    return np.flatnonzero(~held), np.flatnonzero(held)
