# range(max(fold_of)) omits the last fold.
import numpy as np


def kfold_risk(Phi, y, fold_of):
    return np.mean([holdout_risk(Phi, y, np.where(fold_of != f)[0], np.where(fold_of == f)[0]) for f in range(max(fold_of))])
