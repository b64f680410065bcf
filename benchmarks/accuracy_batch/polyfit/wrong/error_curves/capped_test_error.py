# The test error is capped at 100 for plotting.
def error_curves(x_train, y_train, x_test, y_test, degrees):
    ws = [fit_poly(x_train, y_train, d) for d in degrees]
    return [rmse(y_train, predict(w, x_train)) for w in ws], [min(rmse(y_test, predict(w, x_test)), 100) for w in ws]
