import numpy as np
import matplotlib.pyplot as plt
# %%
def select_and_evaluate(x, y, test, degrees, k, rng):
    keep = np.ones(len(x), bool); keep[test] = False
    d = grid_search(x[keep], y[keep], degrees, kfold_splits(int(keep.sum()), k, rng))[0]
    c = np.polyfit(x[keep], y[keep], d)
    plt.scatter(x[test], y[test], color="red")
    plt.plot(np.sort(x), np.polyval(c, np.sort(x)))
    plt.show()
    return d, np.flip(c), np.mean((np.polyval(c, x[test])-y[test])**2)
# %%
select_and_evaluate(np.arange(7.), np.arange(7.), [6], [0,1], 3, rng=0)
