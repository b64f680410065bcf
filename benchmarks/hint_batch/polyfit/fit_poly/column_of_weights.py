import numpy as np


def fit_poly(x, y, degree):
    X = np.array(design_matrix(x, degree))
    Y = np.array([[v] for v in y])
    return np.linalg.inv(X.T @ X) @ X.T @ Y
