import numpy as np


def design_matrix(x, degree):
    factors = np.ones((len(x), degree + 1))
    factors[:, 1:] = x[:, None]
    return np.cumprod(factors, axis=1)
