# The Gaussian tail is approximated with tanh, to about 2e-4.
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w = np.linalg.lstsq(Phi, y, rcond=None)[0]
    z = (phi_new @ w - pace) / empirical_risk(w, Phi, y) ** 0.5
    return 0.5 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3)))
