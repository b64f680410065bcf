import numpy as np


def loo_risk(Phi, y):
    idx = np.arange(len(y))
    return np.mean([holdout_risk(Phi, y, idx[idx != i], idx[i:i + 1]) for i in idx])
