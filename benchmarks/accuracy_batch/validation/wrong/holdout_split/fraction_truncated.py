# Going through a fraction sometimes gives the wrong size.
def holdout_split(n, n_test, rng):
    cut = int(n * (1 - n_test / n))
    p = rng.permutation(n)
    return p[:cut], p[cut:]
