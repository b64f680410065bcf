import numpy as np


def cross_val_errors(x, y, degree, splits):
    result = []
    for pair in splits:
        keep = [i for i in range(len(x)) if i not in pair[1]]
        c = np.polyfit(x[keep], y[keep], deg=degree)
        result.append(sum((np.polyval(c, x[i]) - y[i]) ** 2 for i in pair[1]) / len(pair[1]))
    return result
