# A dict merges repeated degrees, so the result is too short.
def error_curves(x_train, y_train, x_test, y_test, degrees):
    ws = {d: fit_poly(x_train, y_train, d) for d in degrees}
    return [rmse(y_train, predict(w, x_train)) for w in ws.values()], [rmse(y_test, predict(w, x_test)) for w in ws.values()]
