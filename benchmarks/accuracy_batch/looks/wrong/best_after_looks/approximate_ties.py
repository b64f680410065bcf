# isclose treats nearly equal scores as ties.
import numpy as np


def best_after_looks(test_rmse, true_rmse, looks):
    kept = [np.flatnonzero(np.isclose(test_rmse, test_rmse[:m].min(), atol=1e-4))[0] for m in looks]
    return test_rmse[kept], true_rmse[kept]
