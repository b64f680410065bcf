import numpy as np


def polynomial_basis(x, degree, offset, scale):
    Phi=np.zeros((len(x),degree+1))
    for i in range(len(x)):
        for j in range(degree+1):
            Phi[i][j]=((x[i]-offset)/scale)**j
    print(Phi.shape)
    return Phi
