import numpy as np


def estimate_risk(predict, draw, n_samples):
    total = 0.0
    for start in range(0, n_samples, 256):
        x, y = draw(min(256, n_samples - start))
        total += np.sum((y - predict(x)) ** 2)
    return total / n_samples
