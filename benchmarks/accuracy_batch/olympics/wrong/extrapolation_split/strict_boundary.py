# last_train_year itself goes to val.
import numpy as np


def extrapolation_split(years, last_train_year):
    return np.where(years < last_train_year)[0], np.where(years >= last_train_year)[0]
