def loo_splits(n):
    return [(sorted(set(range(n)) - {i}), i) for i in range(n)]
