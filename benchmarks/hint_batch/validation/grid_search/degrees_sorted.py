import numpy as np


def grid_search(x, y, degrees, splits):
    grid = np.unique(degrees)
    table = np.column_stack([cross_val_errors(x, y, int(d), splits) for d in grid])
    means = table.mean(axis=0)
    return int(grid[np.argsort(means)[0]]), means, np.sqrt(table.var(axis=0, ddof=1) / len(splits))
