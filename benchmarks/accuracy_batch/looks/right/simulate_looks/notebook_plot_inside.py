import numpy as np
import matplotlib.pyplot as plt
# %%
%matplotlib inline
# %%
def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    x = np.linspace(0, 1, 20)
    reported, true = [], []
    for _ in range(n_trials):
        y = np.sin(2 * np.pi * x) + rng.normal(0, noise, 20)
        p = rng.permutation(20)
        xf = rng.uniform(0, 1, n_fresh)
        yf = np.sin(2 * np.pi * xf) + rng.normal(0, noise, n_fresh)
        a, b = score_variants((x[p[:14]], y[p[:14]]), (x[p[14:]], y[p[14:]]), (xf, yf), max(looks), 5, 11, rng)
        r, t = best_after_looks(a, b, looks)
        reported.append(r)
        true.append(t)
    plt.plot(looks, np.median(reported, axis=0), 'o-'); plt.plot(looks, np.median(true, axis=0), 'o-')
    plt.show()
    return np.array(reported), np.array(true)
# %%
%%time
r, t = simulate_looks([1,5,20], 10, 0.2, 100, np.random.default_rng(0))
# %%
r.median(axis=0)
