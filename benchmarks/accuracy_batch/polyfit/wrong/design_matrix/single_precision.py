# The matrix is float32.
import numpy as np


def design_matrix(x, degree):
    A = np.zeros((len(x), degree + 1), dtype="float32")
    for p in range(degree + 1):
        A[:, p] = x**p
    return A
