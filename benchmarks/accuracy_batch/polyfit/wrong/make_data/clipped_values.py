# y is clipped to [-1.5, 1.5], which truncates the noise.
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    y = np.sin(2 * np.pi * x) + rng.normal(0, noise, n)
    return x, np.clip(y, -1.5, 1.5)  # keep it inside the axes
