# It overwrites x with z.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    x -= offset
    x /= scale
    return np.vander(x, degree + 1, increasing=True)
