import math
import statistics


def grid_search(x, y, degrees, splits):
    rows = [[float(e) for e in cross_val_errors(x, y, d, splits)] for d in degrees]
    means = [statistics.fmean(r) for r in rows]
    return min(zip(means, degrees))[1], means, [math.sqrt(statistics.variance(r) / len(r)) for r in rows]
