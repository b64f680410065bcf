# It adds 1e-4 to scale.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    return np.vander((x - offset) / (scale + 1e-4), degree + 1, increasing=True)
