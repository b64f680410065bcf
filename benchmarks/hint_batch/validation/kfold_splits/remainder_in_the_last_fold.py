def kfold_splits(n, k, rng):
    fold_of = {}
    for position, index in enumerate(rng.choice(n, n, replace=False)):
        fold_of[int(index)] = min(position // (n // k), k - 1)
    return [([i for i in range(n) if fold_of[i] != f], [i for i in range(n) if fold_of[i] == f]) for f in range(k)]
