import numpy as np


def kfold_splits(n, k, rng):
    indices = list(range(n))
    rng.shuffle(indices)
    size = n // k
    folds = [indices[i * size:(i + 1) * size] for i in range(k)]
    splits = []
    for i in range(k):
        train = []
        for j in range(k):
            if j != i:
                train += folds[j]
        splits.append((np.array(train), np.array(folds[i])))
    return splits
