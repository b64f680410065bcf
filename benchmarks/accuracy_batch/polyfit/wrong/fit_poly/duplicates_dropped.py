# Points with a repeated x are dropped.
import numpy as np


def fit_poly(x, y, degree):
    xs, first = np.unique(x, return_index=True)
    return np.linalg.lstsq(design_matrix(xs, degree), y[first], rcond=None)[0]
