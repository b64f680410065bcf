import functools
import numpy as np


def predict(w, x):
    return functools.reduce(lambda total, c: total * x + c, w[::-1], np.zeros(len(x)))
