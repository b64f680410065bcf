# It assumes that years is sorted.
import numpy as np


def extrapolation_split(years, last_train_year):
    m = np.sum(years <= last_train_year)
    return np.arange(m), np.arange(m, len(years))
