import numpy as np


def cross_val_errors(x, y, degree, splits):
    def split_error(train, val):
        c = np.polyfit(x[train], y[train], degree)
        guess = sum(coef * x[val] ** p for p, coef in enumerate(c))
        return np.average((y[val] - guess) ** 2)
    return [split_error(*pair) for pair in splits]
