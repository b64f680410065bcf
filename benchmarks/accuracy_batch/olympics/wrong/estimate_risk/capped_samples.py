# It draws at most 1000 points.
import numpy as np


def estimate_risk(predict, draw, n_samples):
    x, y = draw(min(n_samples, 1000))
    return np.mean((y - predict(x)) ** 2)
