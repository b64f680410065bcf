import numpy as np
import matplotlib.pyplot as plt
# %%
def kfold_splits(n, k, rng):
    folds = np.array_split(rng.permutation(n), k)
    return [(np.concatenate(folds[:i]+folds[i+1:]), folds[i]) for i in range(k)]
# %%
fig, ax = plt.subplots()
for row, (tr, va) in enumerate(kfold_splits(20, 5, np.random.default_rng(3))):
    ax.scatter(tr, [row]*len(tr), c='b'); ax.scatter(va, [row]*len(va), c='r')
fig.tight_layout()
# %%
np.split(np.arange(7), 3)
