# Pi is truncated to 3.1416.
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * 3.1416 * x) + rng.normal(0, noise, n)
