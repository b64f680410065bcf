import numpy as np


def error_curves(x_train, y_train, x_test, y_test, degrees):
    A, B = (np.vander(x, max(degrees) + 1, increasing=True) for x in (x_train, x_test))
    out = np.empty((2, len(degrees)))
    for j, d in enumerate(degrees):
        w = np.linalg.lstsq(A[:, : d + 1], y_train, rcond=None)[0]
        out[:, j] = rmse(y_train, A[:, : d + 1] @ w), rmse(y_test, B[:, : d + 1] @ w)
    return out[0], out[1]
