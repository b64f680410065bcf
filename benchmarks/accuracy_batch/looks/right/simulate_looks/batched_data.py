import numpy as np


def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    x = np.linspace(0, 1, 20)
    Y = rng.normal(np.sin(2 * np.pi * x), noise, (n_trials, 20))
    F = rng.random((n_trials, n_fresh))
    G = rng.normal(np.sin(2 * np.pi * F), noise)
    out = np.empty((2, n_trials, len(looks)))
    for t in range(n_trials):
        held = rng.permutation(20) < 6
        scores = score_variants((x[~held], Y[t, ~held]), (x[held], Y[t, held]), (F[t], G[t]), max(looks), 5, 11, rng)
        out[:, t] = best_after_looks(*scores, looks)
    return out[0], out[1]
