# x is sorted and y is not.
import numpy as np


def fit_poly(x, y, degree):
    return np.linalg.lstsq(design_matrix(np.sort(x), degree), y, rcond=None)[0]
