# A column of predictions broadcasts against y.
import numpy as np


def empirical_risk(w, Phi, y):
    return np.mean((y - Phi @ w[:, None]) ** 2)
