import numpy as np


def cross_val_errors(x, y, degree, splits):
    return np.array([np.mean((np.polynomial.Polynomial.fit(x[t], y[t], degree, domain=[-1, 1])(x[v]) - y[v]) ** 2) for t, v in splits])
