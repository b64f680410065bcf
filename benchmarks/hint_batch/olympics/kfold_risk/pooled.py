import numpy as np


def kfold_risk(Phi, y, fold_of):
    losses = []
    for fold in set(fold_of.tolist()):
        out = fold_of == fold
        w = np.linalg.pinv(Phi[~out]) @ y[~out]
        losses.extend((y[out] - Phi[out] @ w) ** 2)
    return sum(losses) / len(losses)
