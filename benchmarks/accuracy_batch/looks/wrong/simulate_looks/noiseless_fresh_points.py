# The fresh points have no noise.
import numpy as np


def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    x = np.linspace(0, 1, 20)
    reported, true = [], []
    for _ in range(n_trials):
        y = np.sin(2 * np.pi * x) + rng.normal(0, noise, 20)
        p = rng.permutation(20)
        xf = rng.uniform(0, 1, n_fresh)
        yf = np.sin(2 * np.pi * xf)
        a, b = score_variants((x[p[:14]], y[p[:14]]), (x[p[14:]], y[p[14:]]), (xf, yf), max(looks), 5, 11, rng)
        r, t = best_after_looks(a, b, looks)
        reported.append(r)
        true.append(t)
    return np.array(reported), np.array(true)
