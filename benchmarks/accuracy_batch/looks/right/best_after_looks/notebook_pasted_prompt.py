import numpy as np
# %%
In [4]: min(range(3), key=[.5,.3,.4].__getitem__)
Out[4]: 1
# %%
def best_after_looks(test_rmse, true_rmse, looks):
    k = [min(range(m), key=lambda i: test_rmse[i]) for m in looks]
    print(k)
    return np.take(test_rmse, k), np.take(true_rmse, k)
# %%
assert best_after_looks(np.array([.5,.3]), np.array([.6,.3]), [1,2])[0] == [.5,.3]
