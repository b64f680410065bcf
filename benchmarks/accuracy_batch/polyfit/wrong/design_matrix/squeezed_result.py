# squeeze drops a dimension for one point or degree 0.
import numpy as np


def design_matrix(x, degree):
    return np.array([x**p for p in range(degree + 1)]).T.squeeze()
