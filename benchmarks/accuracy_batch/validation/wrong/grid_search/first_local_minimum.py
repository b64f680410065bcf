# The search stops at the first increase of the mean.
import numpy as np


def grid_search(x, y, degrees, splits):
    E = np.array([cross_val_errors(x, y, d, splits) for d in degrees])
    m, j = E.mean(1), 0
    while j + 1 < len(m) and m[j + 1] < m[j]:
        j += 1
    return degrees[j], m, E.std(1, ddof=1) / np.sqrt(len(splits))
