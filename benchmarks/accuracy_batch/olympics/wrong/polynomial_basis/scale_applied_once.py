# scale is not raised to the power.
import numpy as np


def polynomial_basis(x, degree, offset, scale):
    return np.column_stack([np.ones(len(x))] + [(x - offset) ** p / scale for p in range(1, degree + 1)])
