import numpy as np


def loo_risk(Phi, y):
    q = np.linalg.qr(Phi)[0]
    return np.mean(((y - q @ (q.T @ y)) / (1 - (q**2).sum(axis=1))) ** 2)
