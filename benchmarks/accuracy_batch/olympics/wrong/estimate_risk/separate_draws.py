# x and y come from different draws.
import numpy as np


def estimate_risk(predict, draw, n_samples):
    return np.mean((draw(n_samples)[1] - predict(draw(n_samples)[0])) ** 2)
