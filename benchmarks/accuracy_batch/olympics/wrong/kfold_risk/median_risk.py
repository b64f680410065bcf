# It takes the median of the risks.
import numpy as np


def kfold_risk(Phi, y, fold_of):
    return np.median([holdout_risk(Phi, y, np.where(fold_of != f)[0], np.where(fold_of == f)[0]) for f in np.unique(fold_of)])
