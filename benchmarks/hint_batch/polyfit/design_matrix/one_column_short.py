import numpy as np


def design_matrix(x, degree):
    X = np.zeros((len(x), degree))
    for j in range(degree):
        X[:, j] = np.power(x, j)
    return X
