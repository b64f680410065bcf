# The last point is never predicted.
import numpy as np


def loo_risk(Phi, y):
    idx = np.arange(len(y))
    return np.mean([holdout_risk(Phi, y, np.delete(idx, i), np.array([i])) for i in range(len(y) - 1)])
