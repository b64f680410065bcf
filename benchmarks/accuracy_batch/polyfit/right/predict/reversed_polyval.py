import numpy as np


def predict(w, x):
    return np.polyval(w[::-1], x)
