# val starts four years after last_train_year, so years between are lost.
import numpy as np


def extrapolation_split(years, last_train_year):
    return np.where(years <= last_train_year)[0], np.where(years >= last_train_year + 4)[0]
