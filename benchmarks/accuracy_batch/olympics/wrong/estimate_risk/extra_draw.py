# A debugging call draws one point too many.
import numpy as np


def estimate_risk(predict, draw, n_samples):
    print("example point", draw(1))
    x, y = draw(n_samples)
    return np.mean((y - predict(x)) ** 2)
