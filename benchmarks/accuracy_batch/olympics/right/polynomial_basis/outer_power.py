import numpy as np


def polynomial_basis(x, degree, offset, scale):
    return np.power.outer((x - offset) / scale, np.arange(degree + 1))
