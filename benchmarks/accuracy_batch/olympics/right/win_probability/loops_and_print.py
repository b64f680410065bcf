import math
import numpy as np


def win_probability(Phi, y, phi_new, pace):
    w=np.linalg.solve(Phi.T@Phi,Phi.T@y)
    sse=0
    for i in range(len(y)): sse+=(y[i]-np.dot(Phi[i],w))**2
    mu=sum(a*b for a,b in zip(phi_new,w))
    z=(pace-mu)/(sse/len(y))**0.5
    print("mu",mu,"z",z)
    return 1-0.5*(1+math.erf(z/2**0.5))
