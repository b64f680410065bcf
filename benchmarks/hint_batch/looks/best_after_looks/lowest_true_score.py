import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    last = np.array(looks) - 1
    return np.minimum.accumulate(test_rmse)[last], np.minimum.accumulate(true_rmse)[last]
