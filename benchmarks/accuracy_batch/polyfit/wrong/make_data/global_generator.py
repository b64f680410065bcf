# The noise comes from np.random instead of rng.
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * np.pi * x) + noise * np.random.randn(n)
