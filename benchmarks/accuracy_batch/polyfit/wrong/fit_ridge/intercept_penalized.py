# The constant is penalised.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A + penalty * np.eye(degree + 1), A.T @ y)
