import numpy as np


def kfold_risk(Phi, y, fold_of):
    k = int(fold_of.max())
    total = 0
    for fold in range(k):
        train = np.array([i for i, f in enumerate(fold_of) if f != fold])
        val = np.array([i for i, f in enumerate(fold_of) if f == fold])
        total += holdout_risk(Phi, y, train, val)
    return total / k
