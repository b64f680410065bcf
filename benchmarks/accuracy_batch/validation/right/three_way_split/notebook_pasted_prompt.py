import numpy as np
import matplotlib.pyplot as plt
# %%
def three_way_split(n, n_val, n_test, rng):
    test, val, train = np.split(rng.permutation(n), [n_test, n_test+n_val])
    return train, val, test
# %%
>>> train, val, test = three_way_split(6, 2, 1, np.random.default_rng(0))
>>> len(train), len(val), len(test)
(3, 2, 1)
# %%
plt.bar(["train","val","test"], [len(train), len(val), len(test)])
