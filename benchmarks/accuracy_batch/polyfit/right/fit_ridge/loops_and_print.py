import numpy as np


def fit_ridge(x, y, degree, penalty):
    m=degree+1
    G=[[sum(v**(i+j) for v in x) for j in range(m)] for i in range(m)]
    b=[sum(t*v**i for v,t in zip(x,y)) for i in range(m)]
    for i in range(1,m): # NOT 0
        G[i][i]+=penalty
    print(np.array(G))
    return list(np.linalg.solve(G,b))
