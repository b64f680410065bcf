# The variance is taken over all the entries.
import numpy as np


def bias_variance(predictions, truth):
    return np.mean((predictions.mean(0) - truth) ** 2), predictions.var()
