import numpy as np


def estimate_risk(predict, draw, n_samples):
    x, y = draw(n_samples)
    return np.mean((y - predict(x)) ** 2)
