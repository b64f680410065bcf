# The penalty is stored in an integer array and truncated.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    A = np.vander(x, degree + 1, increasing=True)
    d = np.array([0] * (degree + 1))
    d[1:] = penalty
    return np.linalg.lstsq(A.T @ A + np.diag(d), A.T @ y, rcond=None)[0]
