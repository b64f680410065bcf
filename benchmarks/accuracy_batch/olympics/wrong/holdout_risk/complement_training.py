# It trains on everything outside val.
import numpy as np


def holdout_risk(Phi, y, train, val):
    w = np.linalg.lstsq(np.delete(Phi, val, 0), np.delete(y, val), rcond=None)[0]
    return empirical_risk(w, Phi[val], y[val])
