import math
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.solve(Phi.T.dot(Phi), Phi.T.dot(y))
    z = (pace - np.dot(phi_new, w)) / empirical_risk(w, Phi, y) ** 0.5
    cdf = (1 + math.erf(z)) / 2
    return 1 - cdf
