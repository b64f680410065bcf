# Weights below 1e-3 in magnitude are treated as zero.
import numpy as np


def predict(w, x):
    y = np.zeros(len(x))
    for j, c in enumerate(w):
        if abs(c) > 1e-3:
            y += c * x**j
    return y
