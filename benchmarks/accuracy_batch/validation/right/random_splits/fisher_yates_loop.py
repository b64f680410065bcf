def random_splits(n, n_val, n_splits, rng):
    out=[]
    for s in range(n_splits):
        a=list(range(n))
        for i in range(n-1,0,-1):
            j=int(rng.integers(0,i+1))
            a[i],a[j]=a[j],a[i]
        print("split",s,a[:n_val])
        out+=[[a[n_val:],a[:n_val]]]
    return out
