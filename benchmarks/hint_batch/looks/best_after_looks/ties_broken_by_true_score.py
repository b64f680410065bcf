import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    pairs = list(zip(test_rmse, true_rmse))
    winners = np.array([sorted(pairs[:m])[0] for m in looks])
    return winners[:, 0], winners[:, 1]
