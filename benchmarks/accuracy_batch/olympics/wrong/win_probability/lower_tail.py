# It returns the probability of a faster winning pace.
import statistics
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.lstsq(Phi, y, rcond=None)[0]
    return statistics.NormalDist(phi_new @ w, empirical_risk(w, Phi, y) ** 0.5).cdf(pace)
