# It overwrites y with the residuals.
import numpy as np


def empirical_risk(w, Phi, y):
    y -= Phi @ w
    return np.mean(y**2)
