# At degree 0 there is still a column for x.
import numpy as np


def design_matrix(x, degree):
    cols = [np.ones_like(x), x]
    for p in range(2, degree + 1):
        cols.append(cols[-1] * x)
    return np.column_stack(cols)
