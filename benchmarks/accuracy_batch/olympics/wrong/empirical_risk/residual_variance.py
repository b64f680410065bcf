# The variance of the residuals ignores their mean.
import numpy as np


def empirical_risk(w, Phi, y):
    return np.var(y - Phi @ w)
