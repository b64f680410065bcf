# Only offset is divided by scale.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    return np.vander(x - offset / scale, degree + 1, increasing=True)
