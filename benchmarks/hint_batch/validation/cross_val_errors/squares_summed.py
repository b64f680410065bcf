import numpy as np


def cross_val_errors(x, y, degree, splits):
    errors = []
    for train, val in splits:
        miss = np.poly1d(np.polyfit(x[train], y[train], degree))(x[val]) - y[val]
        errors.append(float(miss @ miss))
    return errors
