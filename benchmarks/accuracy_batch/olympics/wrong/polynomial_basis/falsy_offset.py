# An offset of 0 is replaced by the mean of x.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    offset = offset or x.mean()
    return np.vander((x - offset) / scale, degree + 1, increasing=True)
