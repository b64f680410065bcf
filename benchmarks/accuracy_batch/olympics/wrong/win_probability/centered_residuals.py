# np.std centres the residuals, which is wrong when Phi has no intercept.
import math
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.lstsq(Phi, y, rcond=None)[0]
    return 0.5 * math.erfc((pace - phi_new @ w) / (np.std(y - Phi @ w) * math.sqrt(2)))
