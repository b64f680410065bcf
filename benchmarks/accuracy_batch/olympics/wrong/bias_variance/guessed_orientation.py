# A square predictions array is transposed.
import numpy as np


def bias_variance(predictions, truth):
    if len(predictions) == len(truth):
        predictions = predictions.T
    return np.mean((predictions.mean(0) - truth) ** 2), predictions.var(0).mean()
