# The results are in ascending order of degree.
def error_curves(x_train, y_train, x_test, y_test, degrees):
    ws = [fit_poly(x_train, y_train, d) for d in sorted(degrees)]
    return [rmse(y_train, predict(w, x_train)) for w in ws], [rmse(y_test, predict(w, x_test)) for w in ws]
