import numpy as np


def fit_ridge(x, y, degree, penalty):
    A = np.vander(x, degree + 1, increasing=True)[:, 1:]
    mean = A.mean(axis=0)
    C = A - mean
    slopes = np.linalg.solve(C.T @ C + penalty * np.eye(degree), C.T @ (y - y.mean()))
    return np.r_[y.mean() - mean @ slopes, slopes]
