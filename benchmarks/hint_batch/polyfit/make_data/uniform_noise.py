import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0.0, 1.0, n)
    y = np.sin(2 * np.pi * x)
    for i in range(n):
        y[i] += noise * rng.random()
    return x, y
