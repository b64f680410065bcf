# It draws from a copy of rng, so a second call repeats the first.
import copy


def holdout_split(n, n_test, rng):
    p = copy.deepcopy(rng).permutation(n)  # leave the arguments unchanged
    return p[n_test:], p[:n_test]
