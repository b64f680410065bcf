import math
import statistics
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    n, p = Phi.shape
    w = np.linalg.pinv(Phi) @ y
    sse = sum((target - row @ w) ** 2 for row, target in zip(Phi, y))
    return 1 - statistics.NormalDist(float(phi_new @ w), math.sqrt(sse / (n - p))).cdf(pace)
