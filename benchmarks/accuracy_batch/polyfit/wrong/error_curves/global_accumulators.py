# The result lists persist between calls.
import numpy as np


train_curve_log, test_curve_log = [], []

def error_curves(x_train, y_train, x_test, y_test, degrees):
    for d in degrees:
        w = fit_poly(x_train, y_train, d)
        train_curve_log.append(rmse(y_train, predict(w, x_train)))
        test_curve_log.append(rmse(y_test, predict(w, x_test)))
    return np.array(train_curve_log), np.array(test_curve_log)
