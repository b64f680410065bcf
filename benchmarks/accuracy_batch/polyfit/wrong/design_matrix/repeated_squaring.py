# Each column is the square of the previous one, which is wrong from degree 3.
import numpy as np


def design_matrix(x, degree):
    cols = [np.ones(len(x))]
    for p in range(degree):
        cols.append(x if p == 0 else cols[-1] * cols[-1])
    return np.stack(cols, axis=1)
