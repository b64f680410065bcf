import numpy as np


def polynomial_basis(x, degree, offset, scale):
    return np.polynomial.polynomial.polyvander((x - offset) / scale, degree)
