import numpy as np


def cross_val_errors(x, y, degree, splits):
    A = np.vander(x, degree + 1)
    residuals = [A[v] @ np.linalg.lstsq(A[t], y[t], rcond=None)[0] - y[v] for t, v in splits]
    return np.array([r @ r / r.size for r in residuals])
