import numpy as np


def fit_poly(x, y, degree):
    Q, R = np.linalg.qr(np.vander(x, degree + 1))
    return np.linalg.solve(R, Q.T.dot(y)).tolist()
