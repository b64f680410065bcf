import math
import numpy as np


def score_variants(train, test, fresh, n_variants, max_degree, subset_size, rng):
    scores = np.zeros((n_variants, 2))
    indices = list(range(len(train[0])))
    for i in range(n_variants):
        rng.shuffle(indices)
        chosen = indices[:subset_size]
        model = np.polynomial.Polynomial.fit(train[0][chosen], train[1][chosen], int(rng.integers(max_degree)) + 1)
        scores[i] = [math.dist(model(x), y) for x, y in (test, fresh)]
    return scores[:, 0], scores[:, 1]
