# The standard deviation of the residuals ignores their mean.
import numpy as np


def rmse(y, y_pred):
    return np.std(y - y_pred)
