# x is clipped to [0, 1].
import numpy as np


def predict(w, x):
    return np.polyval(w[::-1], np.clip(x, 0, 1))
