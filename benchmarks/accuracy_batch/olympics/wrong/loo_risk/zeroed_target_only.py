# The held-out y is zeroed, but its row stays in the fit.
import numpy as np


def loo_risk(Phi, y):
    errors = []
    for i in range(len(y)):
        t = y.copy()
        t[i] = 0
        errors.append(y[i] - Phi[i] @ np.linalg.lstsq(Phi, t, rcond=None)[0])
    return np.mean(np.square(errors))
