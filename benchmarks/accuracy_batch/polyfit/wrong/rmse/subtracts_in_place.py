# It overwrites y_pred with the residuals.
import numpy as np


def rmse(y, y_pred):
    y_pred -= y
    return np.sqrt(np.mean(y_pred**2))
