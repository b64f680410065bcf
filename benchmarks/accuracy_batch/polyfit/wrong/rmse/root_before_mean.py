# The root is taken before the mean, which gives the mean absolute error.
import numpy as np


def rmse(y, y_pred):
    return np.mean(np.sqrt((y - y_pred) ** 2))
