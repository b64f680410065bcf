import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, rng.normal(np.sin(2 * np.pi * x), noise)
