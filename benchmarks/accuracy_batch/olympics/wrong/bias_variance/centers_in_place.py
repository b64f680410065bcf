# It centres the caller's predictions in place.
import numpy as np


def bias_variance(predictions, truth):
    average = predictions.mean(0)
    predictions -= average
    return np.mean((average - truth) ** 2), np.mean(predictions**2)
