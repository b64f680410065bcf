# Both errors are divided by the training size.
import numpy as np


def error_curves(x_train, y_train, x_test, y_test, degrees):
    n = len(x_train)
    ws = [fit_poly(x_train, y_train, d) for d in degrees]
    return ([np.sqrt(np.sum((y_train - predict(w, x_train)) ** 2) / n) for w in ws],
            [np.sqrt(np.sum((y_test - predict(w, x_test)) ** 2) / n) for w in ws])
