import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    n = len(train[0])
    on_test, on_fresh = [], []
    for degree in rng.choice(range(1, max_degree + 1), size=n_variants):
        chosen = np.argsort(rng.random(n))[:subset_size]
        model = np.poly1d(np.polyfit(train[0][chosen], train[1][chosen], degree))
        on_test.append(((model(test[0]) - test[1]) ** 2).mean())
        on_fresh.append(((model(fresh[0]) - fresh[1]) ** 2).mean())
    return on_test, on_fresh
