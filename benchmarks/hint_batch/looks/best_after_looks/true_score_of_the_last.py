import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    reported, true = np.zeros(len(looks)), np.zeros(len(looks))
    for j, m in enumerate(looks):
        reported[j] = min(test_rmse[:m])
        true[j] = true_rmse[m - 1]
    return reported, true
