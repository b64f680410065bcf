# A short last batch counts as much as a full one.
import numpy as np


def estimate_risk(predict, draw, n_samples):
    means = []
    for start in range(0, n_samples, 100):
        x, y = draw(min(100, n_samples - start))
        means.append(np.mean((y - predict(x)) ** 2))
    return np.mean(means)
