# The result is rounded to six decimals.
import numpy as np


def rmse(y, y_pred):
    return round(float(np.sqrt(np.mean((y - y_pred) ** 2))), 6)
