# The folds are weighted by size.
import numpy as np


def kfold_risk(Phi, y, fold_of):
    risks = [holdout_risk(Phi, y, np.where(fold_of != f)[0], np.where(fold_of == f)[0]) for f in np.unique(fold_of)]
    return np.average(risks, weights=np.bincount(fold_of))
