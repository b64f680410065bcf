import numpy as np


def holdout_risk(Phi, y, train, val):
    X = np.hstack([Phi, np.ones((len(Phi), 1))])
    w = np.linalg.pinv(X[train]).dot(y[train])
    return float(((X[val].dot(w) - y[val]) ** 2).mean())
