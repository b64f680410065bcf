# A part with one index has no dimensions.
import numpy as np


def extrapolation_split(years, last_train_year):
    return np.argwhere(years <= last_train_year).squeeze(), np.argwhere(years > last_train_year).squeeze()
