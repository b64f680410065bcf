import numpy as np


def cross_val_errors(x, y, degree, splits):
    errors = np.zeros(len(splits))
    for i, (train, val) in enumerate(splits):
        model = np.polynomial.Polynomial.fit(x, y, degree)
        errors[i] = np.square(model(x[val]) - y[val]).mean()
    return errors
