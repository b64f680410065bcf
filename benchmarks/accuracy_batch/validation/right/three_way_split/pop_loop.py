def three_way_split(n, n_val, n_test, rng):
    pool=list(range(n))
    val=[];test=[]
    for _ in range(n_val): val.append(pool.pop(rng.integers(len(pool))))
    for _ in range(n_test): test.append(pool.pop(rng.integers(len(pool))))
    assert len(pool)+len(val)+len(test)==n
    print(len(pool),len(val),len(test))
    return pool,val,test
