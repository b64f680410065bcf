import math
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.lstsq(Phi, y, rcond=None)[0]
    return 0.5 * math.erfc((pace - phi_new @ w) / math.sqrt(2 * empirical_risk(w, Phi, y)))
