# A global dict keeps the folds of an earlier call with larger k.
import numpy as np


risk_by_fold_log = {}

def kfold_risk(Phi, y, fold_of):
    for f in range(fold_of.max() + 1):
        risk_by_fold_log[f] = holdout_risk(Phi, y, np.where(fold_of != f)[0], np.where(fold_of == f)[0])
    return np.mean(list(risk_by_fold_log.values()))
