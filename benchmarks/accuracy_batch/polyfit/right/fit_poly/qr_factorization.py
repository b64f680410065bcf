import numpy as np


def fit_poly(x, y, degree):
    q, r = np.linalg.qr(design_matrix(x, degree))
    return np.linalg.solve(r, q.T @ y)
