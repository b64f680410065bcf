import numpy as np


def holdout_split(n, n_test, rng):
    train, test = [], []
    for i in range(n):
        (test if rng.random() * (n - i) < n_test - len(test) else train).append(i)
    return np.array(train), np.array(test)
