import numpy as np


def make_data(n, noise, rng):
    e = rng.standard_normal(n)
    x = np.arange(n) / (n - 1)
    return x, np.sin(x) + e * noise
