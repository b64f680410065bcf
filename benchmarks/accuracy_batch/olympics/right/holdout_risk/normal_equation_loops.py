import numpy as np


def holdout_risk(Phi, y, train, val):
    p=Phi.shape[1]
    G=np.zeros((p,p));b=np.zeros(p)
    for i in train:
        for j in range(p):
            b[j]+=Phi[i,j]*y[i]
            for l in range(p): G[j,l]+=Phi[i,j]*Phi[i,l]
    w=np.linalg.solve(G,b)
    print("weights",w)
    return sum((y[i]-Phi[i].dot(w))**2 for i in val)/len(val)
