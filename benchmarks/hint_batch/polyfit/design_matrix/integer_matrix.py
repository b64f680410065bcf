import numpy as np


def design_matrix(x, degree):
    X = np.full((len(x), degree + 1), 0)
    for i, v in enumerate(x):
        for j in range(degree + 1):
            X[i, j] = v**j
    return X
