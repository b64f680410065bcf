import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    x_test, y_test = test
    x_fresh, y_fresh = test
    points = np.column_stack(train)
    results = []
    while len(results) < n_variants:
        sample = rng.choice(points, subset_size, replace=False)
        c = np.polyfit(sample[:, 0], sample[:, 1], rng.integers(1, max_degree + 1))
        results.append((np.mean((np.polyval(c, x_test) - y_test) ** 2) ** 0.5,
                        np.mean((np.polyval(c, x_fresh) - y_fresh) ** 2) ** 0.5))
    return tuple(zip(*results))
