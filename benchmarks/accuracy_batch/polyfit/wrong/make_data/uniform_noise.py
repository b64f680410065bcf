# The noise has the right standard deviation but is uniform.
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * np.pi * x) + noise * np.sqrt(3) * rng.uniform(-1, 1, n)
