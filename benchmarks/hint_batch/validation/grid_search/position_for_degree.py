import statistics


def grid_search(x, y, degrees, splits):
    means, errors = [], []
    for d in degrees:
        e = [float(v) for v in cross_val_errors(x, y, d, splits)]
        means.append(statistics.mean(e))
        errors.append(statistics.stdev(e) / len(e) ** 0.5)
    return means.index(min(means)), means, errors
