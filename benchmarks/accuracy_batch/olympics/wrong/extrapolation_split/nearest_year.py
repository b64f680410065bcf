# It cuts at the nearest year, which may be after last_train_year.
import numpy as np


def extrapolation_split(years, last_train_year):
    cut = years[np.argmin(abs(years - last_train_year))]
    return np.where(years <= cut)[0], np.where(years > cut)[0]
