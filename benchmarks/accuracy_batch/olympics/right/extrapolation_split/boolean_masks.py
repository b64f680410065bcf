import numpy as np


def extrapolation_split(years, last_train_year):
    past = years <= last_train_year
    return np.flatnonzero(past), np.flatnonzero(~past)
