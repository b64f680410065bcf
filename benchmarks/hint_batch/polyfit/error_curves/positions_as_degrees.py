import numpy as np


def error_curves(x_train, y_train, x_test, y_test, degrees):
    errors = np.zeros((2, len(degrees)))
    for j in range(len(degrees)):
        w = fit_poly(x_train, y_train, j)
        errors[0, j] = rmse(y_train, predict(w, x_train))
        errors[1, j] = rmse(y_test, predict(w, x_test))
    return errors[0], errors[1]
