# The leverages are clipped to 0.99.
import numpy as np


def loo_risk(Phi, y):
    H = Phi @ np.linalg.pinv(Phi)
    return np.mean(((y - H @ y) / (1 - np.minimum(np.diag(H), 0.99))) ** 2)
