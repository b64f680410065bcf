import numpy as np


def fit_ridge(x, y, degree, penalty):
    X = np.array(design_matrix(x, degree))
    gram = X.T.dot(X)
    for i in range(degree + 1):
        gram[i][i] += penalty
    return np.linalg.inv(gram).dot(X.T.dot(y))
