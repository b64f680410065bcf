def holdout_split(n, n_test, rng):
    test=[]
    while len(test)<n_test:
        c=int(rng.integers(0,n))
        if c not in test:
            test.append(c)
    train=[i for i in range(n) if i not in test]
    print("train",train,"test",test)
    return train,test
