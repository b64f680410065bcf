# The degree is capped at len(x) - 1 and the weights are padded with zeros.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    d = min(degree, len(x) - 1)
    A = np.vander(x, d + 1, increasing=True)
    return np.pad(np.linalg.solve(A.T @ A + np.diag([0] + [penalty] * d), A.T @ y), (0, degree - d))
