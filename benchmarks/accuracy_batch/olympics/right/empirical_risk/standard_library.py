import math
import statistics


def empirical_risk(w, Phi, y):
    return statistics.fmean((t - math.sumprod(row, w.tolist())) ** 2 for row, t in zip(Phi.tolist(), y.tolist()))
