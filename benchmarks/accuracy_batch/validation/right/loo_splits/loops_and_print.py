def loo_splits(n):
    L=[]
    for i in range(n):
        tr=[]
        for j in range(n):
            if j==i: continue
            else: tr=tr+[j]
        L.append((tr,[i]))
    return L

for pair in loo_splits(4): print(pair)
