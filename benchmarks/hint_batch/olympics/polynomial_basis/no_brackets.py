import numpy as np


def polynomial_basis(x, degree, offset, scale):
    Phi = np.ones((len(x), degree + 1))
    for i in range(len(x)):
        z = x[i] - offset / scale
        for j in range(1, degree + 1):
            Phi[i, j] = Phi[i, j - 1] * z
    return Phi
