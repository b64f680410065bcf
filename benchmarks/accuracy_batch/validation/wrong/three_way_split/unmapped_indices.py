# The second split's indices are not mapped back to the original ones.
def three_way_split(n, n_val, n_test, rng):
    rest, test = holdout_split(n, n_test, rng)
    train, val = holdout_split(len(rest), n_val, rng)
    return train, val, test
