# It sorts the caller's index arrays.
import numpy as np


def holdout_risk(Phi, y, train, val):
    train.sort()
    val.sort()
    return empirical_risk(np.linalg.lstsq(Phi[train], y[train], rcond=None)[0], Phi[val], y[val])
