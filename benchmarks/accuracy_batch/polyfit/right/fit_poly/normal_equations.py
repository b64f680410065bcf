import numpy as np


def fit_poly(x, y, degree):
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A, A.T @ y)
