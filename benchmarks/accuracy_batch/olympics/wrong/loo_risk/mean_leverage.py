# It uses the mean leverage, which is generalised cross-validation.
import numpy as np


def loo_risk(Phi, y):
    H = Phi @ np.linalg.pinv(Phi)
    return np.mean(((y - H @ y) / (1 - np.trace(H) / len(y))) ** 2)
