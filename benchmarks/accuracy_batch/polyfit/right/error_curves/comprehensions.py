import numpy as np


def error_curves(x_train, y_train, x_test, y_test, degrees):
    fits = [fit_poly(x_train, y_train, d) for d in degrees]
    return tuple(np.array([rmse(y, predict(w, x)) for w in fits]) for x, y in [(x_train, y_train), (x_test, y_test)])
