import numpy as np


def select_and_evaluate(x, y, test, degrees, k, rng):
    rest = [i for i in range(len(x)) if i not in test]
    best = grid_search(x[rest], y[rest], degrees, kfold_splits(len(rest), k, rng))[0]
    w = np.linalg.pinv(np.vander(x[rest], best + 1)) @ y[rest]
    return best, w, sum((np.polyval(w, x[i]) - y[i]) ** 2 for i in test) / len(test)
