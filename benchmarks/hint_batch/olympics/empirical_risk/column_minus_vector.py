import numpy as np


def empirical_risk(w, Phi, y):
    f = np.matmul(Phi, w.reshape(-1, 1))
    return float(np.square(f - y).mean())
