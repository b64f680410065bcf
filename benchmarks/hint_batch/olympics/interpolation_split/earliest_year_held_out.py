import numpy as np


def interpolation_split(years, step):
    held = np.isin(years, np.sort(years)[:-1:step])
    return np.where(~held)[0], np.where(held)[0]
