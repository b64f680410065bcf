# It reverses the caller's w in place.
import numpy as np


def predict(w, x):
    w[:] = w[::-1]
    return np.polyval(w, x)
