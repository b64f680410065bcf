import numpy as np


def fit_ridge(x, y, degree, penalty):
    rows = [[v**p for p in range(degree + 1)] for v in x]
    targets = list(y)
    for j in range(1, degree + 1):
        rows.append([penalty if p == j else 0.0 for p in range(degree + 1)])
        targets.append(0.0)
    return np.linalg.pinv(np.array(rows)) @ targets
