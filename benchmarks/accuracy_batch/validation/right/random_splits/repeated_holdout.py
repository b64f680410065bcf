def random_splits(n, n_val, n_splits, rng):
    return [holdout_split(n, n_val, rng) for _ in range(n_splits)]
