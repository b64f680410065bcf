# The ranks assume Games every four years without gaps.
import numpy as np


def interpolation_split(years, step):
    rank = (years - years.min()) // 4
    held = (rank % step == 0) & (rank > 0) & (years < years.max())
    return np.flatnonzero(~held), np.flatnonzero(held)
