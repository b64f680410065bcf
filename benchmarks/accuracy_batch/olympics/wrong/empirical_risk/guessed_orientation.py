# A square Phi is transposed.
import numpy as np


def empirical_risk(w, Phi, y):
    if Phi.shape[0] == len(w):
        Phi = Phi.T
    return np.mean((y - Phi @ w) ** 2)
