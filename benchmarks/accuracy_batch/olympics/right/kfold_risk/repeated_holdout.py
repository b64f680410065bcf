import numpy as np


def kfold_risk(Phi, y, fold_of):
    return np.mean([holdout_risk(Phi, y, np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)])
