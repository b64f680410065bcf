# The leverage factor is not squared.
import numpy as np


def loo_risk(Phi, y):
    H = Phi @ np.linalg.pinv(Phi)
    return np.mean((y - H @ y) ** 2 / (1 - np.diag(H)))
