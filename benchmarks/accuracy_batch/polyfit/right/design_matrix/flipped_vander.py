import numpy as np


def design_matrix(x, degree):
    return np.fliplr(np.vander(x, degree + 1))
