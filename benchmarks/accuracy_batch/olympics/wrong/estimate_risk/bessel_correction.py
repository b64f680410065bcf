# It divides by n_samples - 1.
import numpy as np


def estimate_risk(predict, draw, n_samples):
    x, y = draw(n_samples)
    return np.sum((y - predict(x)) ** 2) / max(n_samples - 1, 1)
