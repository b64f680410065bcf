import numpy as np


def extrapolation_split(years, last_train_year):
    order = np.argsort(years)
    return tuple(np.split(order, [np.searchsorted(years[order], last_train_year, side="right")]))
