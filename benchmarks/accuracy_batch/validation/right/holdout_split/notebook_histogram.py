import numpy as np
import matplotlib.pyplot as plt
# %%
def holdout_split(n, n_test, rng):
    test = rng.choice(n, n_test, replace=False)
    return np.setdiff1d(np.arange(n), test), test
# %%
g = np.random.default_rng(0)
plt.hist(np.concatenate([holdout_split(10,3,g)[1] for _ in range(200)]))
plt.show()
# %%
holdout_split(10, 3)
