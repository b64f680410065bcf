import numpy as np


def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    reported = np.zeros((n_trials, len(looks)))
    true = np.zeros_like(reported)
    for t in range(n_trials):
        x = rng.permutation(np.linspace(0, 1, 20))
        x = np.append(x, rng.uniform(size=n_fresh))
        y = np.sin(2 * np.pi * x) + noise * rng.standard_normal(x.size)
        a, b = score_variants((x[:14], y[:14]), (x[14:20], y[14:20]), (x[20:], y[20:]), max(looks), 5, 11, rng)
        reported[t], true[t] = best_after_looks(a, b, looks)
    return np.median(reported, axis=0), np.median(true, axis=0)
