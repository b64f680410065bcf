import numpy as np


def holdout_risk(Phi, y, train, val):
    return empirical_risk(np.linalg.lstsq(Phi[train], y[train], rcond=None)[0], Phi[val], y[val])
