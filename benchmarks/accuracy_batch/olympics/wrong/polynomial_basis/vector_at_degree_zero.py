# The result is 1-D at degree 0.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    z, Phi = (x - offset) / scale, np.ones(len(x))
    for p in range(1, degree + 1):
        Phi = np.c_[Phi, z**p]
    return Phi
