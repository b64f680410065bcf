import numpy as np


def grid_search(x, y, degrees, splits):
    sizes = [len(val) for train, val in splits]
    means, errors = [], []
    for d in degrees:
        e = cross_val_errors(x, y, d, splits)
        means.append(sum(a * b for a, b in zip(e, sizes)) / sum(sizes))
        errors.append(np.std(e, ddof=1) / len(e) ** 0.5)
    return degrees[np.argmin(means)], np.array(means), np.array(errors)
