def holdout_split(n, n_test, rng):
    picked = sorted(rng.choice(n, size=n_test, replace=False).tolist())
    others = [i for i in range(n) if i not in picked]
    return picked, others
