# It assumes that the first column is all ones.
import numpy as np


def empirical_risk(w, Phi, y):
    return np.mean((y - w[0] - Phi[:, 1:] @ w[1:]) ** 2)
