# A split that equals the previous one is redrawn, so the splits are dependent.
def random_splits(n, n_val, n_splits, rng):
    out = []
    while len(out) < n_splits:
        train, val = holdout_split(n, n_val, rng)
        if not out or set(val) != set(out[-1][1]):
            out.append((train, val))
    return out
