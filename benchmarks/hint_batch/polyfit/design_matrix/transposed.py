import numpy as np


def design_matrix(x, degree):
    return np.vstack([x**k for k in range(degree + 1)])
