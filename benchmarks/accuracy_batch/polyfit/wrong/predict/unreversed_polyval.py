# polyval reads the weights highest power first.
import numpy as np


def predict(w, x):
    return np.polyval(w, x)
