import numpy as np


def fit_poly(x, y, degree):
    inverse = np.linalg.inv(design_matrix(x, degree))
    return inverse.dot(y)
