import numpy as np


def rmse(y, y_pred):
    return np.linalg.norm(y - y_pred) / np.sqrt(y.size)
