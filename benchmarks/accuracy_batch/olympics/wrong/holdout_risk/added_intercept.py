# It adds an intercept that Phi may not have.
import numpy as np


def holdout_risk(Phi, y, train, val):
    A = np.c_[np.ones(len(y)), Phi]
    return empirical_risk(np.linalg.lstsq(A[train], y[train], rcond=None)[0], A[val], y[val])
