# Every point with the same y is left out together.
import numpy as np


def loo_risk(Phi, y):
    return np.mean([holdout_risk(Phi, y, np.flatnonzero(y != y[i]), np.array([i])) for i in range(len(y))])
