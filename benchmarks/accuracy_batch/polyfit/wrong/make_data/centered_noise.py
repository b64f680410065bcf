# The sample mean is subtracted from the noise, so the draws are dependent.
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    e = rng.normal(0, noise, n)
    e -= e.mean()
    return x, np.sin(2 * np.pi * x) + e
