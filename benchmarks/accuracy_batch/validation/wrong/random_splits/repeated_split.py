# One split is repeated.
def random_splits(n, n_val, n_splits, rng):
    return [holdout_split(n, n_val, rng)] * n_splits
