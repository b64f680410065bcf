import numpy as np


def kfold_risk(Phi, y, fold_of):
    r = np.empty(len(y))
    for f in range(fold_of.max() + 1):
        m = fold_of == f
        r[m] = y[m] - Phi[m] @ np.linalg.lstsq(Phi[~m], y[~m], rcond=None)[0]
    return np.mean(np.bincount(fold_of, r**2) / np.bincount(fold_of))
