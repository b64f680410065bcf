# argsort is used as if it gave ranks.
import numpy as np


def interpolation_split(years, step):
    rank = np.argsort(years)
    held = (rank % step == 0) & (rank > 0) & (rank < len(years) - 1)
    return np.flatnonzero(~held), np.flatnonzero(held)
