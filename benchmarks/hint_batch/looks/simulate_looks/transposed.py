import numpy as np


def simulate_looks(looks, n_trials, noise, n_fresh, rng):
    def measure(x):
        return x, rng.normal(np.sin(2 * np.pi * x), noise)
    grid = np.arange(20) / 19
    results = []
    for _ in range(n_trials):
        held = rng.choice(20, 6, replace=False)
        fresh = measure(rng.random(n_fresh))
        scores = score_variants(measure(np.delete(grid, held)), measure(grid[held]), fresh, max(looks), 5, 11, rng)
        results.append(best_after_looks(scores[0], scores[1], looks))
    return np.column_stack([r[0] for r in results]), np.column_stack([r[1] for r in results])
