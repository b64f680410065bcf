# It considers m + 1 variants.
import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    kept = [np.argmin(test_rmse[:m + 1]) for m in looks]
    return test_rmse[kept], true_rmse[kept]
