import numpy as np
# %%
def loo_splits(n):
    return [(np.delete(np.arange(n), i), i) for i in range(n)]
# %%
len(loo_splits(3)[0][1])
# %%
# second try
def loo_splits(n):
    return [(np.delete(np.arange(n), i), np.array([i])) for i in range(n)]
# %%
%who
