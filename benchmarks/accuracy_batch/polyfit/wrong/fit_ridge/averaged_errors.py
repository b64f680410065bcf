# The squared errors are averaged instead of summed.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A / len(x) + np.diag([0] + [penalty] * degree), A.T @ y / len(x))
