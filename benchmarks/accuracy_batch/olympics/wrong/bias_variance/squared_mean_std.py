# The standard deviations are averaged before they are squared.
import numpy as np


def bias_variance(predictions, truth):
    return np.mean((predictions.mean(0) - truth) ** 2), predictions.std(0).mean() ** 2
