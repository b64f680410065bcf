# The columns are in descending order of power.
import numpy as np


def design_matrix(x, degree):
    return np.vander(x, degree + 1)
