def error_curves(x_train, y_train, x_test, y_test, degrees):
    curves = {"train": [], "test": []}
    for name, xs, ys in [("train", x_train, y_train), ("test", x_test, y_test)]:
        for d in degrees:
            curves[name].append(rmse(ys, predict(fit_poly(xs, ys, d), xs)))
    return curves["train"], curves["test"]
