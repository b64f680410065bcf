import numpy as np


def holdout_risk(Phi, y, train, val):
    A = Phi.take(train, axis=0)
    w = np.linalg.solve(A.T @ A, A.T @ y.take(train))
    losses = [(y[i] - Phi[i] @ w) ** 2 for i in train]
    return sum(losses) / len(losses)
