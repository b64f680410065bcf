import numpy as np
import matplotlib.pyplot as plt
# %%
def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    rows = []
    for _ in range(n_variants):
        d = rng.integers(1, max_degree, endpoint=True)
        s = rng.permutation(len(train[0]))[:subset_size]
        f = np.poly1d(np.polyfit(train[0][s], train[1][s], d))
        rows.append([np.linalg.norm(f(x)-y)/len(x)**.5 for x, y in [test, fresh]])
    return tuple(np.array(rows).T)
# %%
g = np.random.default_rng(0)
sets = [(u, np.sin(6*u)) for u in (g.random(14), g.random(6), g.random(100))]
%time a, b = score_variants(*sets, 50, 5, 11, g)
plt.loglog(a, b, '.'); plt.show()
# %%
np.corrcoef(a, bb)
