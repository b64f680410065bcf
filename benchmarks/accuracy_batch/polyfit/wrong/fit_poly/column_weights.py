# The weights have shape (degree + 1, 1).
import numpy as np


def fit_poly(x, y, degree):
    return np.linalg.pinv(design_matrix(x, degree)) @ y.reshape(-1, 1)
