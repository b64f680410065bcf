# The augmented rows use penalty instead of its square root.
import numpy as np


def fit_ridge(x, y, degree, penalty):
    A = np.vstack([design_matrix(x, degree), penalty * np.eye(degree + 1)[1:]])
    return np.linalg.lstsq(A, np.r_[y, np.zeros(degree)], rcond=None)[0]
