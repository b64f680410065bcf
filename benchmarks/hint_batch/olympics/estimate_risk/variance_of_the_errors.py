import statistics


def estimate_risk(predict, draw, n_samples):
    errors = []
    for _ in range(n_samples):
        x, y = draw(1)
        errors.append(float(y[0] - predict(x)[0]))
    return statistics.pvariance(errors)
