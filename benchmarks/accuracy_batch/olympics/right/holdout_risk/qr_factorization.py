import numpy as np


def holdout_risk(Phi, y, train, val):
    q, r = np.linalg.qr(Phi[train])
    return np.mean((y - Phi @ np.linalg.solve(r, q.T @ y[train]))[val] ** 2)
