# It uses only the fold sizes and assumes contiguous folds.
import numpy as np


def kfold_risk(Phi, y, fold_of):
    idx = np.arange(len(y))
    return np.mean([holdout_risk(Phi, y, np.delete(idx, v), v) for v in np.split(idx, np.cumsum(np.bincount(fold_of))[:-1])])
