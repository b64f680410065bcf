# A penalty below 1e-4 is treated as zero.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    if penalty < 1e-4:
        return fit_poly(x, y, degree)
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A + np.diag([0] + [penalty] * degree), A.T @ y)
