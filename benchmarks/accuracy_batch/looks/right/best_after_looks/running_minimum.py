import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    low = np.minimum.accumulate(test_rmse)
    kept = np.searchsorted(-low, -low[np.array(looks) - 1])
    return test_rmse[kept], true_rmse[kept]
