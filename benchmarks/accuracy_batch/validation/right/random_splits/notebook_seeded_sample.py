import numpy as np
# %%
import random
# %%
def random_splits(n, n_val, n_splits, rng):
    r = random.Random(int(rng.integers(2**62)))
    result = []
    for _ in range(n_splits):
        val = r.sample(range(n), n_val)
        result.append((np.delete(np.arange(n), val), np.array(val)))
    return result
# %%
%timeit -n 3 -r 1 random_splits(20, 5, 4, np.random.default_rng())
# %%
for tr, va in my_splits:
