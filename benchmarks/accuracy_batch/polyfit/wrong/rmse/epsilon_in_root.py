# It adds 1e-8 under the root.
import numpy as np


def rmse(y, y_pred):
    return np.sqrt(np.mean((y - y_pred) ** 2) + 1e-8)
