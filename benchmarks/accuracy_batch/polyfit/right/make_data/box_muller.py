import math
import numpy as np


def make_data(n, noise, rng):
    x = np.arange(n) / (n - 1)
    u, v = 1 - rng.random(n), rng.random(n)
    return x, np.sin(math.tau * x) + noise * np.sqrt(-2 * np.log(u)) * np.cos(math.tau * v)
