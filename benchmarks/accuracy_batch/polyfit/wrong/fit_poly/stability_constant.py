# It adds 1e-8 to the diagonal of the normal equations.
import numpy as np


def fit_poly(x, y, degree):
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A + 1e-8 * np.eye(degree + 1), A.T @ y)
