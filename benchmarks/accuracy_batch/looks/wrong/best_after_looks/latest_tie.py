# A tie keeps the latest variant.
import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    kept = [m - 1 - np.argmin(test_rmse[:m][::-1]) for m in looks]
    return test_rmse[kept], true_rmse[kept]
