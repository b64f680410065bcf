def kfold_splits(n, k, rng):
    left=list(range(n))
    folds=[[] for _ in range(k)]
    t=0
    while left:
        folds[t%k].append(left.pop(int(rng.integers(len(left)))))
        t+=1
    print("fold sizes",[len(f) for f in folds])
    return [([i for i in range(n) if i not in f],f) for f in folds]
