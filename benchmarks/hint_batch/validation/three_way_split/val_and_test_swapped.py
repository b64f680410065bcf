def three_way_split(n, n_val, n_test, rng):
    pool = list(range(n))
    val = [pool.pop(rng.integers(len(pool))) for _ in range(n_val)]
    test = [pool.pop(rng.integers(len(pool))) for _ in range(n_test)]
    train = pool
    return train, test, val
