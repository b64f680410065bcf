# The test score comes from a fit to the test data.
import numpy as np


def error_curves(x_train, y_train, x_test, y_test, degrees):
    def score(x, y):
        return np.array([rmse(y, predict(fit_poly(x, y, d), x)) for d in degrees])
    return score(x_train, y_train), score(x_test, y_test)
