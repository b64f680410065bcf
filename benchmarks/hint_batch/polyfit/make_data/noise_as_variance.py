import math
import numpy as np


def make_data(n, noise, rng):
    x = np.linspace(0, 1, n)
    sigma = math.sqrt(noise)
    y = [rng.normal(math.sin(math.tau * v), sigma) for v in x]
    return x, y
