# x stops short of 1.
import numpy as np


def make_data(n, noise, rng):
    x = np.arange(n) / n
    return x, np.sin(2 * np.pi * x) + rng.normal(0, noise, n)
