import numpy as np


def loo_risk(Phi, y):
    inverse = np.linalg.inv(Phi.T @ Phi)
    w = inverse @ Phi.T @ y
    total = 0.0
    for row, target in zip(Phi, y):
        h = row @ inverse @ row
        total += (target - row @ w) ** 2 / (1 - h)
    return total / len(y)
