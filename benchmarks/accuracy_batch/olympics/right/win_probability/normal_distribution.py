import statistics
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.pinv(Phi) @ y
    return 1 - statistics.NormalDist(phi_new @ w, np.sqrt(np.mean((y - Phi @ w) ** 2))).cdf(pace)
