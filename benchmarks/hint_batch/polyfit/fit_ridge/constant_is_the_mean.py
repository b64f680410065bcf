import numpy as np


def fit_ridge(x, y, degree, penalty):
    X = x[:, None] ** np.arange(1, degree + 1)
    Xc = X - X.mean(axis=0)
    rest = np.linalg.solve(Xc.T @ Xc + penalty * np.identity(degree), Xc.T @ (y - y.mean()))
    return np.insert(rest, 0, y.mean())
