import math
import numpy as np


def make_data(n, noise, rng):
    xs = [i / n for i in range(n)]
    ys = [math.sin(2 * math.pi * v) + rng.normal(scale=noise) for v in xs]
    return np.array(xs), np.array(ys)
