# The running power is an alias of x, so x is overwritten.
import numpy as np


def design_matrix(x, degree):
    A = np.ones((len(x), degree + 1))
    base, power = x.copy(), x
    for p in range(1, degree + 1):
        A[:, p] = power
        power *= base
    return A
